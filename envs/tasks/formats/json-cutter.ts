import { joined } from "./stream.js";

/** The text of one value, and the line on which it starts. */
export type Cut = { readonly text: string; readonly line: number; readonly inList: boolean };

const STRING_STOP = /["\\\n]/g;

/**
 * Cuts JSON into its outermost values, and an outermost list into its items, as the text comes. It finds only
 * where each ends; the parser checks it. Streaming parsers refuse the NaN and the comments that task files hold.
 */
export class JsonCutter {
  /** `broken` follows a line end inside a string, after which nothing tells where a value ends. */
  #state: "between" | "string" | "escape" | "comment" | "broken" = "between";
  #inList = false;
  /** The brackets that are open in the value. */
  #depth = 0;
  #line = 1;
  #startsLine = true;
  /** The value so far. Its line is absent between values. */
  #text = "";
  #textLine: number | undefined;

  get isBroken(): boolean {
    return this.#state === "broken";
  }

  /** What has begun and not ended. Between the items of a list its text is empty. */
  get open(): Cut | undefined {
    if (this.#textLine === undefined && !this.#inList) return undefined;
    return { text: this.#text, line: this.#textLine ?? this.#line, inList: this.#inList };
  }

  add(piece: string): Cut[] {
    const cuts: Cut[] = [];
    let from = 0;
    const cut = (end: number): void => {
      const [line, inList] = [this.#textLine, this.#inList];
      if (line !== undefined) cuts.push({ text: joined(this.#text, piece.slice(from, end)), line, inList });
      [this.#text, this.#textLine] = ["", undefined];
    };
    let at = 0;
    for (; at < piece.length && !this.isBroken; at++) {
      if (this.#state === "string") {
        STRING_STOP.lastIndex = at;
        at = STRING_STOP.test(piece) ? STRING_STOP.lastIndex - 1 : piece.length - 1;
      }
      const character = piece[at] as string;
      if (!this.#isStructure(character)) continue;
      if (this.#depth === 0 && (character === "," || (character === "]" && this.#inList))) {
        cut(at);
        if (character === "]") this.#inList = false;
      } else if (character === "[" && !this.#inList && this.#textLine === undefined) this.#inList = true;
      else {
        if (this.#textLine === undefined) [from, this.#textLine] = [at, this.#line];
        if (character === "[" || character === "{") this.#depth++;
        if ((character !== "]" && character !== "}") || this.#depth === 0) continue;
        if (--this.#depth === 0 && !this.#inList) cut(at + 1);
      }
    }
    if (this.#textLine !== undefined) this.#text = joined(this.#text, piece.slice(from, at));
    return cuts;
  }

  /** False for spaces, and for what is inside a string or a comment. */
  #isStructure(character: string): boolean {
    if (character === "\n") {
      this.#state = this.#state === "between" || this.#state === "comment" ? "between" : "broken";
      this.#line++;
      this.#startsLine = true;
    } else if (this.#state === "escape") this.#state = "string";
    else if (this.#state === "string") {
      if (character === "\\") this.#state = "escape";
      else if (character === '"') this.#state = "between";
    } else if (this.#state === "between" && /\S/.test(character)) {
      if (character === '"') this.#state = "string";
      else if (this.#startsLine && "#/`".includes(character)) this.#state = "comment";
      this.#startsLine = false;
      return this.#state !== "comment";
    }
    return false;
  }
}
