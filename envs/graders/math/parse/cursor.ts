import { Unreadable } from "../tree.js";
import { NOT_A_VALUE, type Token } from "./tokens.js";

const WORDS_LEFT = "The answer holds words beside its value. Give the value alone.";

/** A place in a row of tokens. */
export class Cursor {
  protected at = 0;

  constructor(protected readonly tokens: readonly Token[]) {}

  protected peek(ahead = 0): Token | undefined {
    return this.tokens[this.at + ahead];
  }

  /** Whether these signs come next. `#` stands for any whole number. */
  protected sees(...signs: string[]): boolean {
    return signs.every((text, ahead) => {
      const token = this.peek(ahead);
      if (text === "#") return token?.kind === "number" && !token.text.includes(".");
      return token?.kind === "sign" && token.text === text;
    });
  }

  /** Passes the next token if it is one of these signs. */
  protected take(...signs: string[]): string | undefined {
    const token = this.peek();
    if (token?.kind !== "sign" || !signs.includes(token.text)) return undefined;
    this.at++;
    return token.text;
  }

  protected need(...signs: string[]): string {
    return this.take(...signs) ?? this.fail();
  }

  protected next(): Token {
    return this.tokens[this.at++] ?? this.fail();
  }

  /** Passes a group in braces, and gives its content as it was written. */
  protected groupText(): string {
    this.need("{");
    let text = "";
    for (let depth = 1; ; ) {
      const token = this.next();
      if (token.text === "{") depth++;
      if (token.text === "}" && --depth === 0) return text;
      text += token.text;
    }
  }

  protected fail(): never {
    throw new Unreadable(this.tokens.some(({ kind }) => kind === "word") ? WORDS_LEFT : NOT_A_VALUE);
  }
}
