import { Queue } from "../../../envs/core/queue.js";
import type { EpisodeStatus } from "../../../proto/record.js";
import type { Episode } from "../episode.js";
import type { Opening } from "../history.js";
import { ownSize } from "../json-size.js";
import { heapRoom } from "../memory/heap.js";
import type { Spool } from "../memory/spool.js";

/** What waiting episodes may hold in the heap. */
const MAX_BYTES = Math.min(384 * 2 ** 20, heapRoom() / 6);
/** Past this share the turns of further ones go to the spool, which holds up other steps and is soon read back. */
const SPOOL_FROM_SHARE = 2 / 3;

type Charge = { readonly bytes: number; holders: number };

export type Ended = {
  readonly episode: Episode;
  readonly status: EpisodeStatus;
  heapBytes: number;
  task?: Charge;
};

/** Episodes whose records are still to be made, oldest first. */
export class RecordQueue {
  /** Counts since the start. */
  added = 0;
  taken = 0;
  readonly #waiting = new Queue<Ended>();
  /** The rollouts of a task share its opening, which is charged while any of them waits. */
  readonly #openings = new Map<Opening, Charge>();
  readonly #spool: Spool;
  readonly #maxBytes: number;
  #bytes = 0;

  constructor(spool: Spool, maxBytes = MAX_BYTES) {
    this.#spool = spool;
    this.#maxBytes = maxBytes;
  }

  get length(): number {
    return this.added - this.taken;
  }

  get isFull(): boolean {
    return this.#bytes > this.#maxBytes;
  }

  /** The spool may lie on the store's own disk, so `maySpool` is false while that is full. */
  add(ended: Ended, maySpool: boolean): void {
    const { turns, opening } = ended.episode;
    if (maySpool && this.#bytes > this.#maxBytes * SPOOL_FROM_SHARE) {
      turns.spool(this.#spool, (bytes) => {
        ended.heapBytes -= bytes;
      });
    }
    // One that is alone is mostly taken at once, and is not worth measuring.
    if (this.length > 0) ended.task = this.#hold(opening);
    this.#bytes += ended.heapBytes;
    this.#waiting.push(ended);
    this.added++;
  }

  take(): Ended | undefined {
    const ended = this.#waiting.shift();
    if (!ended) return undefined;
    this.taken++;
    this.#bytes -= ended.heapBytes;
    if (ended.task && --ended.task.holders === 0) {
      this.#openings.delete(ended.episode.opening);
      this.#bytes -= ended.task.bytes;
    }
    return ended;
  }

  /** Leaves them in the queue. */
  list(): Ended[] {
    const all = this.#waiting.take(this.length);
    this.#waiting.restore(all);
    return all;
  }

  #hold(opening: Opening): Charge {
    let charge = this.#openings.get(opening);
    if (!charge) {
      const { task, embedded, outcome } = opening;
      charge = { bytes: ownSize(task) + ownSize(embedded) + ownSize(outcome.observation), holders: 0 };
      this.#openings.set(opening, charge);
      this.#bytes += charge.bytes;
    }
    charge.holders++;
    return charge;
  }
}
