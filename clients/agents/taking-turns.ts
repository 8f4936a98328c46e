import type { OnText, Piece } from "./model.js";

/** Lets one listener hear completions that are written at the same time: each whole, in the order in which they begin. */
export class TakingTurns {
  readonly #onText: OnText;
  readonly #count: number;
  readonly #unheard = new Map<number, Piece[]>();
  readonly #ended = new Set<number>();
  #begun = 0;

  constructor(onText: OnText, count: number) {
    this.#onText = onText;
    this.#count = count;
  }

  hear(writer: number, piece: Piece): void {
    const pieces = this.#unheard.get(writer) ?? [
      { kind: "attempt", text: `${++this.#begun} of ${this.#count}` },
    ];
    this.#unheard.set(writer, pieces);
    pieces.push(piece);
    this.#pass();
  }

  end(writer: number): void {
    this.#ended.add(writer);
    this.#pass();
  }

  #pass(): void {
    for (const [writer, pieces] of this.#unheard) {
      for (const piece of pieces.splice(0)) this.#onText(piece);
      if (!this.#ended.has(writer)) return;
      this.#unheard.delete(writer);
    }
  }
}
