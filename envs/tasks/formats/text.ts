import { constants, isUtf8 } from "node:buffer";
import { TextDecoder } from "node:util";
import { GymError } from "../../core/errors.js";

export type TextSource = {
  /** What messages call the file. They start with it. */
  readonly name: string;
  /** An encoding that the user named, such as `gbk`. A byte order mark overrules it. */
  readonly encoding?: string | undefined;
};

export type Decoded = { readonly text: string; readonly warning?: string };

const NEWLINE = 0x0a;
const MARKS = { efbbbf: "utf-8", fffe: "utf-16le", feff: "utf-16be" };
const HOW_TO_NAME = "name its encoding, as in --encoding gbk";

/**
 * Turns a file's bytes into text: as its byte order mark says, in the encoding named, or as UTF-8. A file with
 * no multi-byte UTF-8 in it is Windows-1252, with a warning. Anything else is refused by line.
 */
export function decodeText(bytes: Uint8Array, source: TextSource): Decoded {
  if (bytes.length > constants.MAX_STRING_LENGTH) {
    throw refusal(source, "is over 512 MiB, too large to read at once; split it");
  }
  const decoder = new FileDecoder(bytes, source);
  const text = decoder.decode(bytes, true);
  const warning = decoder.warning();
  return warning ? { text, warning } : { text };
}

/** `decodeText` for a file of any size, in pieces that need not end where lines do. */
export async function* decodeStream(
  chunks: AsyncIterable<Uint8Array>,
  source: TextSource,
  warn: (warning: string) => void,
): AsyncGenerator<string> {
  let decoder: FileDecoder | undefined;
  let held: Uint8Array[] = [];
  for await (const chunk of chunks) {
    // A cut after a line end never parts the bytes of a UTF-8 character.
    const cut = chunk.lastIndexOf(NEWLINE) + 1 || lastCharacter(chunk);
    if (cut > 0) {
      const lines = Buffer.concat([...held, chunk.subarray(0, cut)]);
      held = [];
      decoder ??= new FileDecoder(lines, source);
      yield decoder.decode(lines, false);
    }
    held.push(chunk.subarray(cut));
  }
  const rest = Buffer.concat(held);
  decoder ??= new FileDecoder(rest, source);
  yield decoder.decode(rest, true);
  const warning = decoder.warning();
  if (warning) warn(warning);
}

/** Where to cut a long line: before its last UTF-8 character. A short chunk waits for the next. */
function lastCharacter(chunk: Uint8Array): number {
  if (chunk.length < 4096) return 0;
  const start = chunk.subarray(-4).findLastIndex((byte) => (byte & 0xc0) !== 0x80);
  return start < 0 ? chunk.length : chunk.length - 4 + start;
}

/** The standard name of an encoding, or an error that lists some. */
export function knownEncoding(label: string): string {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    const examples = "utf-8, utf-16le, windows-1252, windows-1251, gbk, big5, shift_jis or euc-kr";
    throw new GymError("INVALID_OPTIONS", `"${label}" is not a known encoding; use one such as ${examples}`);
  }
}

/** Decodes the pieces of one file in order. */
class FileDecoder {
  readonly #source: TextSource;
  /** Absent when neither a mark nor the user states the encoding. */
  readonly #stated: { readonly strict: TextDecoder; readonly lenient: TextDecoder } | undefined;
  #line = 1;
  /** The first line with multi-byte UTF-8, and the first with bytes that are not UTF-8. */
  #utf8Line: number | undefined;
  #otherLine: number | undefined;

  constructor(start: Uint8Array, source: TextSource) {
    const head = Buffer.from(start.subarray(0, 3)).toString("hex");
    const named = source.encoding === undefined ? undefined : knownEncoding(source.encoding);
    const encoding = Object.entries(MARKS).find(([mark]) => head.startsWith(mark))?.[1] ?? named;
    this.#source = source;
    this.#stated = encoding
      ? { strict: new TextDecoder(encoding, { fatal: true }), lenient: new TextDecoder(encoding) }
      : undefined;
  }

  decode(bytes: Uint8Array, last: boolean): string {
    const text = decodePiece(this.#stated?.lenient ?? new TextDecoder(), bytes, last);
    if (text.includes("\0")) {
      const fix = "save it as UTF-8 text, uncompressed, or if it is UTF-16 give --encoding utf-16le";
      throw refusal(this.#source, `is not a text file (it has NUL bytes); ${fix}`);
    }
    const valid = isUtf8(bytes);
    // U+FFFD marks where bytes are not UTF-8, so one that the file itself holds must not look the same.
    const marked = valid || this.#stated ? text : withoutReplacementCharacters(bytes);
    this.#utf8Line ??= this.#lineOf(marked, valid ? /[\u0080-\uFFFF]/ : /[\u0080-\uFFFC]/);
    if (!valid) this.#otherLine ??= this.#lineOf(marked, /\uFFFD/) ?? this.#line;
    this.#check(bytes, text, last);
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) this.#line++;
    return this.#stated || valid ? text : decodePiece(new TextDecoder("windows-1252"), bytes, true);
  }

  warning(): string | undefined {
    const { name } = this.#source;
    const encoding = this.#stated?.strict.encoding;
    if (!encoding && this.#otherLine) {
      const fix = `if its text looks wrong, ${HOW_TO_NAME}`;
      return `${name} is not UTF-8 (line ${this.#otherLine}), so it is read as Windows-1252; ${fix}`;
    }
    if (encoding && !encoding.startsWith("utf-") && this.#utf8Line && !this.#otherLine) {
      return `${name} is read as ${encoding}, as named, but is valid UTF-8; check the text of line ${this.#utf8Line}`;
    }
    return undefined;
  }

  #check(bytes: Uint8Array, text: string, last: boolean): void {
    if (this.#stated) {
      try {
        decodePiece(this.#stated.strict, bytes, last);
      } catch {
        const place = `line ${this.#lineOf(text, /\uFFFD/) ?? this.#line}`;
        const fix = "type that line again, or save the file as UTF-8";
        throw refusal(this.#source, `is not valid ${this.#stated.strict.encoding} on ${place}; ${fix}`);
      }
    } else if (this.#utf8Line && this.#otherLine) {
      throw refusal(
        this.#source,
        `mixes encodings: line ${this.#otherLine} is not UTF-8, and line ${this.#utf8Line} has UTF-8 ` +
          `characters; type line ${this.#otherLine} again or, if the whole file is in one encoding, ${HOW_TO_NAME}`,
      );
    }
  }

  #lineOf(text: string, pattern: RegExp): number | undefined {
    const at = text.search(pattern);
    return at < 0 ? undefined : this.#line + (text.slice(0, at).match(/\r\n?|\n/g)?.length ?? 0);
  }
}

function decodePiece(decoder: TextDecoder, bytes: Uint8Array, last: boolean): string {
  if (decoder.encoding === "utf-8") return decoder.decode(bytes);
  // As a stream, because otherwise some Node releases read Windows-1252 as Latin-1 and lose € and quotes.
  return decoder.decode(bytes, { stream: true }) + (last ? decoder.decode() : "");
}

function withoutReplacementCharacters(bytes: Uint8Array): string {
  const swapped = Buffer.from(bytes).toString("latin1").replaceAll("\xEF\xBF\xBD", "\xEF\xBF\xBC");
  return Buffer.from(swapped, "latin1").toString();
}

function refusal({ name }: TextSource, why: string): GymError {
  return new GymError("INVALID_OPTIONS", `${name} ${why}`);
}
