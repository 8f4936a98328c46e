import type { StoredSummary } from "./rows.js";

/** Records in the form that is cheapest to hold and to hand to a thread. */
export interface Batch {
  /** A JSON list. */
  readonly summaries: string;
  /** The lines in UTF-8, each with its newline. The memory is shared, so a thread reads it with no copy. */
  readonly text: Uint8Array;
  /** Where each line ends in `text`. */
  readonly ends: Uint32Array;
}

/** Text, or its UTF-8. */
export type Piece = string | Buffer;

const NEWLINE = 10;
/** A page takes memory only once it is written to. */
const ROOM_BYTES = 12 * 2 ** 20;

/** Turns each record into bytes at once, so that the garbage collector never has to move its line. */
export class BatchWriter {
  #text: Buffer = Buffer.alloc(0);
  readonly #spares: ArrayBufferLike[] = [];
  #summaries: StoredSummary[] = [];
  #ends: number[] = [];
  #bytes = 0;

  get bytes(): number {
    return this.#bytes;
  }

  /** `pieces` make up the record's line. */
  add(summary: StoredSummary, pieces: readonly Piece[]): void {
    let needed = this.#bytes + 1;
    for (const piece of pieces) needed += roomFor(piece);
    if (needed > this.#text.length) this.#grow(needed);
    for (const piece of pieces) {
      this.#bytes +=
        typeof piece === "string"
          ? this.#text.write(piece, this.#bytes)
          : piece.copy(this.#text, this.#bytes);
    }
    this.#text[this.#bytes++] = NEWLINE;
    this.#ends.push(this.#bytes);
    this.#summaries.push(summary);
  }

  /** Gives all that was added, and starts again. */
  take(): Batch {
    const batch = {
      summaries: JSON.stringify(this.#summaries),
      text: this.#text.subarray(0, this.#bytes),
      ends: new Uint32Array(this.#ends),
    };
    [this.#text, this.#summaries, this.#ends, this.#bytes] = [Buffer.alloc(0), [], [], 0];
    return batch;
  }

  /** Takes back the memory of a batch that nothing reads any more. Fresh pages cost more than filling them does. */
  reuse({ text }: Batch): void {
    if (text.buffer.byteLength === ROOM_BYTES) this.#spares.push(text.buffer);
  }

  #grow(needed: number): void {
    const fits = needed <= ROOM_BYTES;
    const memory =
      (fits && this.#spares.pop()) || new SharedArrayBuffer(fits ? ROOM_BYTES : needed + ROOM_BYTES);
    const larger = Buffer.from(memory);
    this.#text.copy(larger, 0, 0, this.#bytes);
    this.#text = larger;
  }
}

/** A character takes up to three bytes. Only a very long text is worth counting. */
function roomFor(piece: Piece): number {
  return typeof piece === "string" && piece.length < 2 ** 20 ? 3 * piece.length : Buffer.byteLength(piece);
}
