// Temml parses the LaTeX. Its tree says how a formula is laid out, and is read here into a row of tokens.

import { createRequire } from "node:module";
import { Unreadable } from "../tree.js";
import { FUNCTION_OF, isKnownCommand, LETTER_OF, SIGN_OF } from "./symbols.js";

export type Token = {
  readonly kind: "number" | "letter" | "word" | "function" | "sign";
  readonly text: string;
  /** Whether anything stands between this token and the one before it. */
  readonly spaced?: boolean;
  /** Whether it was set as text. */
  readonly upright?: boolean;
};

/** The fields that we read of Temml's nodes. They are not a stable interface, so its version is pinned. */
type Layout = {
  readonly type: string;
  readonly loc?: { readonly start: number; readonly end: number };
  readonly body?: Layouts;
  readonly hasBarLine?: boolean;
} & { readonly [field in "text" | "name" | "label" | "left" | "right"]?: string } & {
  readonly [field in "base" | "sub" | "sup" | "numer" | "denom" | "index"]?: Layout;
};
type Layouts = Layout | readonly Layouts[] | undefined;

type Temml = { __parse(latex: string, options: object): Layout[] };

export const NOT_A_VALUE = "The answer does not parse as one mathematical value.";
const MAX_DEPTH = 30;
const ENVIRONMENT = /^\\begin\{(?:[pb]?matrix|array)\}/;

let temml: Temml | undefined;

export function sign(text: string): Token {
  return { kind: "sign", text };
}

/** Letters come one to a token. Digits that touch are one number. */
export function tokensOf(latex: string): Token[] {
  for (const { 1: name, index } of latex.matchAll(/\\(?:([a-zA-Z]+)|.)/g)) {
    const known = name === "begin" ? ENVIRONMENT.test(latex.slice(index)) : !name || isKnownCommand(name);
    if (!known) throw new Unreadable("The answer holds a LaTeX command that is not read as mathematics.");
  }
  if (depthOf(latex) > MAX_DEPTH) throw new Unreadable("The answer is nested too deeply to check.");
  temml ??= createRequire(import.meta.url)("temml") as Temml;
  let layout: Layout[];
  try {
    layout = temml.__parse(latex, {});
  } catch {
    throw new Unreadable(NOT_A_VALUE);
  }
  const row = new Row(latex);
  row.add(layout);
  return row.tokens;
}

function depthOf(latex: string): number {
  let [depth, deepest] = [0, 0];
  for (const character of latex) {
    if ("{([".includes(character)) deepest = Math.max(deepest, ++depth);
    else if ("})]".includes(character)) depth = Math.max(0, depth - 1);
  }
  return deepest;
}

class Row {
  readonly tokens: Token[] = [];
  private end = -1;
  private upright = false;

  constructor(private readonly latex: string) {}

  add(layout: Layouts): void {
    if (!layout) return;
    if ("type" in layout) this.addNode(layout);
    else for (const inner of layout) this.add(inner);
  }

  private addNode(node: Layout): void {
    switch (node.type) {
      case "atom":
      case "mathord":
      case "textord":
        this.addSymbol(node.text ?? "", node.loc);
        break;
      case "ordgroup":
        this.addGroup("", node);
        break;
      case "font": {
        const outside = this.upright;
        this.upright = true;
        this.add(contentOf(node.body));
        this.upright = outside;
        break;
      }
      case "supsub":
        this.add(node.base);
        if (node.sub) this.addGroup("_", node.sub);
        if (node.sup) this.addGroup("^", node.sup);
        break;
      case "genfrac":
        this.addGroup(node.hasBarLine ? "frac" : "binom", node.numer);
        this.addGroup("", node.denom);
        break;
      case "sqrt":
        this.addGroup("root", node.body);
        this.addGroup("", node.index ?? { type: "textord", text: "2" });
        break;
      case "enclose":
      case "accent":
        if (node.label === "\\overline" || node.label === "\\bar")
          this.addGroup("bar", node.body ?? node.base);
        else if (node.label === "\\vec") this.add(contentOf(node.base));
        else this.addAccented(node);
        break;
      case "op":
        this.addOperator(node.name?.slice(1) ?? "");
        break;
      case "delimiter":
        this.addSymbol(node.left ?? "");
        this.add(node.body);
        this.addSymbol(node.right ?? "");
        break;
      case "leftright": // `\left` is gone by now, so these are a matrix's brackets.
        this.add(node.body);
        break;
      case "array":
        this.addMatrix(node.body as readonly (readonly Layout[])[]);
        break;
      case "cr":
        this.addSymbol(",");
        break;
      case "rule": // Temml puts an unseen strut under some roots.
        break;
      default:
        throw new Unreadable(NOT_A_VALUE);
    }
  }

  /** Temml takes a letter such as é apart. It is put together from the source. */
  private addAccented({ loc }: Layout): void {
    const letter = this.latex.slice(loc?.start, loc?.end);
    if (!/^\p{L}$/u.test(letter)) throw new Unreadable(NOT_A_VALUE);
    this.addSymbol(letter, loc);
  }

  private addOperator(name: string): void {
    const known = FUNCTION_OF.get(name);
    this.tokens.push(known ? { kind: "function", text: known } : sign(name));
  }

  private addGroup(opener: string, content: Layouts): void {
    if (opener) this.tokens.push(sign(opener));
    this.tokens.push(sign("{"));
    this.add(contentOf(content));
    this.tokens.push(sign("}"));
  }

  private addMatrix(rows: readonly (readonly Layout[])[]): void {
    const columns = rows[0]?.length ?? 0;
    if (rows.some((row) => row.length !== columns)) throw new Unreadable(NOT_A_VALUE);
    this.tokens.push(sign("matrix"), { kind: "number", text: String(columns) });
    for (const cell of rows.flat()) this.addGroup("", cell);
    this.tokens.push(sign("end"));
  }

  private addSymbol(text: string, loc?: Layout["loc"]): void {
    const spaced = loc === undefined || loc.start !== this.end;
    this.end = loc?.end ?? -1;
    const last = this.tokens.at(-1);
    if (/^[\d.]$/.test(text)) {
      if (spaced || last?.kind !== "number") this.tokens.push({ kind: "number", text, spaced });
      else this.tokens[this.tokens.length - 1] = { ...last, text: last.text + text };
    } else if (LETTER_OF.has(text) || /^\p{L}$/u.test(text)) {
      this.tokens.push({ kind: "letter", text: LETTER_OF.get(text) ?? text, spaced, upright: this.upright });
    } else this.tokens.push({ kind: "sign", text: SIGN_OF.get(text) ?? text, spaced });
  }
}

function contentOf(layout: Layouts): Layouts {
  return layout && "type" in layout && layout.type === "ordgroup" ? layout.body : layout;
}
