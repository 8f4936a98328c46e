import type { PlainValue } from "./plain-value.js";

/** Thrown inside the reader; one instance serves, since no stack is wanted. */
export const NOT_A_LITERAL = new Error("not a Python literal");

/** Longer than any result within the default limits, and short enough to convert at once. */
const MAX_NUMBER_CHARS = 100_000;
const NUMBER =
  /0[xX][\da-fA-F_]+|0[oO][0-7_]+|0[bB][01_]+|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][+-]?[\d_]+)?[jJ]?/y;
const SHORT_INTEGER = /^(?:0|[1-9]\d{0,14})$/;
const STRING_START = /(rb|br|[rbuf]|)('''|"""|'|")/iy;
const NAME = /[A-Za-z_][\w.]*/y;
const LINE_REST = /[^\n]*/y;
const ESCAPE = /\\(?:[0-7]{1,3}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)/gs;
const SHORT_ESCAPES: Readonly<Record<string, string>> = {
  "\n": "",
  "\\": "\\",
  "'": "'",
  '"': '"',
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

/** Reads the tokens of a Python literal: punctuation, names, numbers and strings. */
export class Scanner {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text.replace(/\r\n?/g, "\n");
  }

  /** The next character past spaces and comments, or "" at the end. */
  peek(): string {
    for (;;) {
      const next = this.#text.charAt(this.#at);
      if (next === " " || next === "\n" || next === "\t" || next === "\f") this.#at++;
      else if (next === "#") this.#match(LINE_REST);
      else if (next === "\\" && this.#text[this.#at + 1] === "\n") this.#at += 2;
      else return next;
    }
  }

  accept(mark: string): boolean {
    if (this.peek() !== mark) return false;
    this.#at += mark.length;
    return true;
  }

  expect(mark: string): void {
    if (!this.accept(mark)) throw NOT_A_LITERAL;
  }

  name(): string | undefined {
    this.peek();
    return this.#match(NAME)?.[0];
  }

  number(): PlainValue | undefined {
    this.peek();
    const token = this.#match(NUMBER)?.[0];
    if (token === undefined) return undefined;
    if (SHORT_INTEGER.test(token)) return { kind: "int", value: BigInt(Number(token)) };
    const prefixed = /^0[xob]/i.test(token);
    const strayUnderscore = prefixed ? /__|_$/ : /\D_|_\D|_$/;
    if (token.length > MAX_NUMBER_CHARS || strayUnderscore.test(token)) throw NOT_A_LITERAL;
    const digits = token.replaceAll("_", "");
    if (prefixed) return { kind: "int", value: BigInt(digits) };
    if (/j$/i.test(digits)) return { kind: "complex", real: 0, imag: Number(digits.slice(0, -1)) };
    if (/[.e]/i.test(digits)) return { kind: "float", value: Number(digits) };
    if (/^0+[1-9]/.test(digits)) throw NOT_A_LITERAL;
    return { kind: "int", value: BigInt(digits) };
  }

  /** A string or bytes, joined with those that follow it. */
  strings(): PlainValue | undefined {
    let joined: { kind: "str" | "bytes"; value: string } | undefined;
    for (let start = this.#stringStart(); start; start = this.#stringStart()) {
      const prefix = (start[1] as string).toLowerCase();
      const kind = prefix.includes("b") ? "bytes" : "str";
      const body = this.#body(start[2] as string);
      joined ??= { kind, value: "" };
      if (joined.kind !== kind || (kind === "bytes" && /\P{ASCII}/u.test(body))) throw NOT_A_LITERAL;
      if (prefix === "f" && /[{}]/.test(body)) throw NOT_A_LITERAL;
      joined.value += prefix.includes("r") ? body : body.replace(ESCAPE, (text) => decode(text, kind));
    }
    return joined;
  }

  #stringStart(): RegExpExecArray | null {
    this.peek();
    return this.#match(STRING_START);
  }

  #body(quote: string): string {
    const start = this.#at;
    for (let at = start; at < this.#text.length; at++) {
      const next = this.#text[at];
      if (next === "\\") at++;
      else if (next === "\n" && quote.length === 1) break;
      else if (next === quote[0] && this.#text.startsWith(quote, at)) {
        this.#at = at + quote.length;
        return this.#text.slice(start, at);
      }
    }
    throw NOT_A_LITERAL;
  }

  #match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text);
    if (match) this.#at = pattern.lastIndex;
    return match;
  }
}

function decode(sequence: string, kind: "str" | "bytes"): string {
  const letter = sequence.charAt(1);
  if (letter >= "0" && letter <= "7") {
    const code = Number.parseInt(sequence.slice(1), 8);
    return String.fromCharCode(kind === "bytes" ? code & 0xff : code);
  }
  if (letter === "x" || (kind === "str" && "uUN".includes(letter))) {
    const code = Number.parseInt(sequence.slice(2), 16);
    if (!(code <= 0x10ffff)) throw NOT_A_LITERAL;
    return String.fromCodePoint(code);
  }
  return SHORT_ESCAPES[letter] ?? sequence;
}
