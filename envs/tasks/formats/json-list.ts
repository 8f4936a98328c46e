import { readJsonLine } from "./json.js";
import { rowTooLarge, type SetLimits } from "./limits.js";
import type { Row } from "./row.js";

const COMMENT_LINE = /\n[ \t]*(?:\/\/|#)[^\n]*/g;

/** Cuts one long JSON list into its items, as its text comes. It finds only where each ends; the parser checks it. */
export class JsonListCutter {
  readonly #limits: SetLimits;
  #state: "between" | "string" | "escape" | "comment" = "between";
  #depth = 0;
  #ended = false;
  #line = 1;
  #item = "";
  #itemLine: number | undefined;

  constructor(limits: SetLimits) {
    this.#limits = limits;
  }

  add(piece: string): Row[] {
    const rows: Row[] = [];
    let from = 0;
    for (let at = 0; at < piece.length; at++) {
      const character = piece[at] as string;
      if (character === "\n") this.#line++;
      if (!this.#isStructure(character)) continue;
      if (this.#depth === 0 && (this.#ended || character !== "[")) this.#refuse("text follows the list");
      if (this.#depth === 1 && (character === "," || character === "]")) {
        const text = (this.#item + piece.slice(from, at)).replace(COMMENT_LINE, "\n");
        const row = this.#itemLine === undefined ? undefined : readJsonLine(text, this.#itemLine);
        if (row) rows.push(row);
        [this.#item, this.#itemLine] = ["", undefined];
      } else if (this.#depth > 0 && this.#itemLine === undefined) {
        [from, this.#itemLine] = [at, this.#line];
      }
      if (character === "[" || character === "{") this.#depth++;
      else if (character === "]" || character === "}") this.#ended = --this.#depth === 0 && character === "]";
    }
    if (this.#itemLine !== undefined) this.#item += piece.slice(from);
    if (this.#item.length > this.#limits.row_bytes) this.#refuse(rowTooLarge(this.#limits));
    return rows;
  }

  end(): void {
    if (!this.#ended) this.#refuse("the list is not closed, so the file is cut short");
  }

  /** False for spaces, and for what is inside a string or a comment. */
  #isStructure(character: string): boolean {
    switch (this.#state) {
      case "escape":
        this.#state = "string";
        return false;
      case "string":
        if (character === "\\") this.#state = "escape";
        else if (character === '"') this.#state = "between";
        return false;
      case "comment":
        if (character === "\n") this.#state = "between";
        return false;
      default:
        if (character === '"') this.#state = "string";
        else if ("#/`".includes(character)) this.#state = "comment";
        return character > " " && this.#state !== "comment";
    }
  }

  #refuse(cause: string): never {
    throw new Error(`line ${this.#itemLine ?? this.#line}: ${cause}`);
  }
}
