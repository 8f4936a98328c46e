import { Queue } from "../../../envs/core/queue.js";
import type { EpisodeStatus } from "../../../proto/record.js";
import type { Episode } from "../episode.js";
import { heapRoom } from "../memory/heap.js";
import type { Spool } from "../memory/spool.js";

/** What waiting episodes may hold in the heap. */
const MAX_BYTES = Math.min(384 * 2 ** 20, heapRoom() / 6);
/** Past this the turns of further ones go to the spool, which holds up other steps and is soon read back. */
const SPOOL_FROM_BYTES = (MAX_BYTES * 2) / 3;

export type Ended = { readonly episode: Episode; readonly status: EpisodeStatus; heapBytes: number };

/** Episodes whose records are still to be made, oldest first. */
export class RecordQueue {
  /** Counts since the start. */
  added = 0;
  taken = 0;
  readonly #waiting = new Queue<Ended>();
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
    if (this.#bytes > SPOOL_FROM_BYTES) {
      turns.spool(this.#spool, (bytes) => {
        ended.heapBytes -= bytes;
      });
    }
    if (this.#bytes > MAX_BYTES) return false;
    this.#bytes += ended.heapBytes;
    this.#waiting.push(ended);
    this.added++;
    return true;
  }

  take(): Ended | undefined {
    const ended = this.#waiting.shift();
    if (!ended) return undefined;
    this.taken++;
    this.#bytes -= ended.heapBytes;
    return ended;
  }
}
