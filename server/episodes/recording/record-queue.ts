import { getHeapStatistics } from "node:v8";
import type { EpisodeStatus } from "../../../proto/record.js";
import type { Episode } from "../episode.js";
import type { Spool } from "../memory/spool.js";

/** What waiting episodes may hold in the heap. Past a quarter of it, the turns of further ones go to the spool. */
const MAX_BYTES = Math.min(256 * 2 ** 20, getHeapStatistics().heap_size_limit / 8);

export type Ended = { readonly episode: Episode; readonly status: EpisodeStatus; heapBytes: number };

/** Episodes whose records are still to be made, oldest first. */
export class RecordQueue {
  /** Counts since the start. */
  added = 0;
  taken = 0;
  readonly #waiting = new Map<number, Ended>();
  readonly #spool: Spool;
  #bytes = 0;

  constructor(spool: Spool) {
    this.#spool = spool;
  }

  get length(): number {
    return this.added - this.taken;
  }

  /** False when there is no room for it. */
  add(ended: Ended): boolean {
    const { turns } = ended.episode;
    if (this.#bytes > MAX_BYTES / 4) {
      turns.spool(this.#spool, (bytes) => {
        ended.heapBytes -= bytes;
      });
    }
    if (this.#bytes > MAX_BYTES) return false;
    this.#bytes += ended.heapBytes;
    this.#waiting.set(this.added++, ended);
    return true;
  }

  take(): Ended | undefined {
    const ended = this.#waiting.get(this.taken);
    if (!ended) return undefined;
    this.#waiting.delete(this.taken++);
    this.#bytes -= ended.heapBytes;
    return ended;
  }
}
