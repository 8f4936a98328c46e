import { hash } from "node:crypto";
import { isJsonObject } from "../../../envs/core/json.js";
import { referenceTo } from "./raw-text.js";
import type { StoredSummary } from "./rows.js";

/** Records in the form that is cheapest to hold and to hand to a thread. */
export interface Batch {
  /** A JSON list. */
  readonly summaries: string;
  /** The lines in UTF-8, each with its newline. The memory is shared, so a thread reads it with no copy. */
  readonly text: Uint8Array;
  /** Where each line ends in `text`. */
  readonly ends: Uint32Array;
  /** The large texts that the lines refer to, by digest. */
  readonly large: ReadonlyMap<string, string>;
}

/** Text, or its UTF-8. */
export type Piece = string | Buffer;

/** JSON that many records may hold, such as a task with its tests. The store keeps it once. */
export type LargeText = { readonly digest: string; readonly text: string };

export type Part = Piece | LargeText;

/** A shorter text costs less in each record's compressed line than in a row of its own. */
const LARGE_CHARS = 8192;

function keptOnceIfLarge(text: string): Part {
  return text.length < LARGE_CHARS ? text : { digest: hash("sha256", text), text };
}

/**
 * An object's JSON without its braces, in parts. A large list or string stands alone, so it has one digest whatever
 * holds it: a task's tests are the same in the options, the row and the grader.
 */
export function fieldParts(object: object, text = JSON.stringify(object)): Part[] {
  if (text.length < LARGE_CHARS) return [text.slice(1, -1)];
  const parts: Part[] = [];
  let rest = "";
  let comma = "";
  for (const [name, value] of Object.entries(object)) {
    if (value === undefined) continue;
    rest += `${comma}${JSON.stringify(name)}:`;
    comma = ",";
    const own = isJsonObject(value)
      ? ["{", ...fieldParts(value), "}"]
      : [keptOnceIfLarge(JSON.stringify(value))];
    for (const part of own) {
      if (typeof part === "string") rest += part;
      else {
        parts.push(keptOnceIfLarge(rest), part);
        rest = "";
      }
    }
  }
  return [...parts, keptOnceIfLarge(rest)];
}

export function textOf(part: Part): Piece {
  return isLarge(part) ? part.text : part;
}

function isLarge(part: Part): part is LargeText {
  return typeof part !== "string" && "digest" in part;
}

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
  #large = new Map<string, string>();
  #largeChars = 0;

  get bytes(): number {
    return this.#bytes + this.#largeChars;
  }

  get summaries(): readonly StoredSummary[] {
    return this.#summaries;
  }

  /** `parts` make up the record's line. */
  add(summary: StoredSummary, parts: readonly Part[]): void {
    const pieces = parts.map((part) => (isLarge(part) ? this.#refer(part) : part));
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
    const large = parts.filter(isLarge).map(({ digest }) => digest);
    this.#summaries.push(large.length > 0 ? { ...summary, large } : summary);
  }

  /** Gives all that was added, and starts again. */
  take(): Batch {
    const batch = {
      summaries: JSON.stringify(this.#summaries),
      text: this.#text.subarray(0, this.#bytes),
      ends: new Uint32Array(this.#ends),
      large: this.#large,
    };
    [this.#text, this.#summaries, this.#ends, this.#bytes] = [Buffer.alloc(0), [], [], 0];
    [this.#large, this.#largeChars] = [new Map(), 0];
    return batch;
  }

  /** Takes back the memory of a batch that nothing reads any more. Fresh pages cost more than filling them does. */
  reuse({ text }: Batch): void {
    if (text.buffer.byteLength === ROOM_BYTES) this.#spares.push(text.buffer);
  }

  #refer({ digest, text }: LargeText): string {
    if (!this.#large.has(digest)) this.#largeChars += text.length;
    this.#large.set(digest, text);
    return referenceTo(digest);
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
