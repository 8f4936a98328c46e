import type { Piece } from "../../agents/model.js";

const HEADINGS = {
  thinking: "The model thinks:",
  content: "The model writes:",
  restart: "The call is made again:",
  attempt: "The solver's attempt:",
};

/** Prints a completion as it is written. Its control characters are marked, not obeyed. */
export class LiveText {
  #open: Piece["kind"] | undefined;

  write({ kind, text }: Piece): void {
    if (kind !== this.#open || kind === "restart") {
      this.end();
      process.stdout.write(`\n${HEADINGS[kind]}\n    `);
      this.#open = kind;
    }
    const marked = text.replaceAll("\r", "").replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");
    process.stdout.write(marked.replaceAll("\n", "\n    "));
  }

  /** Ends the line, and says whether anything was written since the last end. */
  end(): boolean {
    const wrote = this.#open !== undefined;
    if (wrote) process.stdout.write("\n");
    this.#open = undefined;
    return wrote;
  }
}
