import type { StoredSummary } from "./rows.js";

/** Records in the form that is cheapest to hold and to hand to a thread. */
export interface Batch {
  /** A JSON list. */
  readonly summaries: string;
  /** The lines in UTF-8, each with its newline. */
  readonly text: Uint8Array;
  /** Where each line ends in `text`. */
  readonly ends: Uint32Array;
}

export const NEWLINE = 10;
const ROOM_BYTES = 2 ** 16;
/** A new batch starts with room for twice the last one, up to this. */
const MOST_ROOM_BYTES = 3 * 2 ** 20;

/** Turns each record into bytes at once, so that the garbage collector never has to move its line. */
export class BatchWriter {
  #text = Buffer.allocUnsafeSlow(ROOM_BYTES);
  #summaries: StoredSummary[] = [];
  #ends: number[] = [];
  #bytes = 0;

  get bytes(): number {
    return this.#bytes;
  }

  /** `line` is the record as one line of JSON. */
  add(summary: StoredSummary, line: string): void {
    // A character takes up to three bytes. Only a long line is worth counting.
    const needed = this.#bytes + 1 + (line.length < ROOM_BYTES ? 3 * line.length : Buffer.byteLength(line));
    if (needed > this.#text.length) {
      const larger = Buffer.allocUnsafeSlow(Math.max(needed, 2 * this.#text.length));
      this.#text.copy(larger, 0, 0, this.#bytes);
      this.#text = larger;
    }
    this.#bytes += this.#text.write(line, this.#bytes);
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
    this.#text = Buffer.allocUnsafeSlow(Math.min(2 * this.#bytes, MOST_ROOM_BYTES) + ROOM_BYTES);
    [this.#summaries, this.#ends, this.#bytes] = [[], [], 0];
    return batch;
  }
}
