import { GymError } from "../../envs/core/errors.js";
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

  close(): void {
    this.add(-this.bytes);
    this.#closed = true;
  }
}

/** Counts a lone request for as long as it is served. It cannot be left unread, so with no room it is refused. */
export async function whileAdmitted<T>(bytes: number, serve: () => Promise<T>): Promise<T> {
  if (total > MOST_BYTES && bytes > SMALL_BYTES)
    throw new GymError("OVERLOADED", "the requests under way fill the server's memory; try again shortly");
  total += bytes;
  try {
    return await serve();
  } finally {
    total -= bytes;
  }
}
