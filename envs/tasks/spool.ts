import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { GymError, messageOf } from "../core/errors.js";

const HELD_BYTES = 2 ** 20;

/** Bytes outside the heap, to read at any offset. */
export interface Bytes {
  readonly size: number;
  read(offset: number, length: number): Buffer;
  close(): void;
}

export function readAt(file: number | undefined, offset: number, length: number): Buffer {
  if (file === undefined) throw new GymError("UNAVAILABLE", "the task set is closed");
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(file, bytes, 0, length, offset));
}

/**
 * Bytes that are written once and then read at any offset. Past a mebibyte they go to a temporary file that has
 * no name, which the system frees however the process ends.
 */
export class Spool implements Bytes {
  #file: number | undefined;
  #written = 0;
  /** Bytes are copied here, since a small buffer that is kept holds its whole slab of Node's pool. */
  readonly #held = Buffer.allocUnsafeSlow(HELD_BYTES);
  #heldBytes = 0;

  get size(): number {
    return this.#written + this.#heldBytes;
  }

  append(bytes: Buffer): void {
    for (let from = 0; from < bytes.length; ) {
      if (this.#heldBytes === HELD_BYTES) this.#flush();
      const copied = bytes.copy(this.#held, this.#heldBytes, from);
      this.#heldBytes += copied;
      from += copied;
    }
  }

  /** Ends the writing. */
  seal(): void {
    if (this.#file !== undefined) this.#flush();
  }

  read(offset: number, length: number): Buffer {
    if (this.#written === 0) return this.#held.subarray(offset, Math.min(offset + length, this.#heldBytes));
    return readAt(this.#file, offset, length);
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  #flush(): void {
    try {
      if (this.#file === undefined) {
        const path = join(tmpdir(), `zerogym-rows-${randomUUID()}`);
        this.#file = openSync(path, "wx+", 0o600);
        unlinkSync(path);
      }
      writeFileSync(this.#file, this.#held.subarray(0, this.#heldBytes));
    } catch (error) {
      const fix = "set TMPDIR to a folder with room for the unpacked set";
      throw new GymError(
        "INVALID_OPTIONS",
        `Rows cannot be kept in ${tmpdir()} (${messageOf(error)}); ${fix}`,
      );
    }
    this.#written += this.#heldBytes;
    this.#heldBytes = 0;
  }
}
