import { requestRoom } from "../episodes/memory/heap.js";

/** A caller that holds less than this is served however full the server is, so that small steps go on. */
const SMALL_BYTES = 64 * 2 ** 10;
const MOST_BYTES = requestRoom();

/** Of all callers in this process, since they share one heap. */
let total = 0;

/** The size on the wire of one caller's requests that are under way. */
export class Intake {
  bytes = 0;
  #closed = false;

  /** Whether this caller must wait, since all callers together hold what the heap has room for. */
  get isFull(): boolean {
    return total > MOST_BYTES && this.bytes > SMALL_BYTES;
  }

  /** `bytes` is negative for a request that has ended. */
  add(bytes: number): void {
    if (this.#closed) return;
    this.bytes += bytes;
    total += bytes;
  }

  /** For a lone request, which cannot be left unread. False when it must be refused. */
  admit(bytes: number): boolean {
    const hadRoom = total <= MOST_BYTES;
    this.add(bytes);
    return hadRoom || !this.isFull;
  }

  close(): void {
    this.add(-this.bytes);
    this.#closed = true;
  }
}
