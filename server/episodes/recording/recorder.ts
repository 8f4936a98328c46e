import { setImmediate as nextTurn } from "node:timers/promises";
import { GymError, messageOf } from "../../../envs/core/errors.js";
import type { Log } from "../../log.js";
import { type Batch, BatchWriter } from "../../store/records/batch.js";
import type { RecordStore } from "../../store/store.js";
import type { Ended, RecordQueue } from "./record-queue.js";
import { recordPieces } from "./record-text.js";
import { summaryOf } from "./summary.js";

const DELAY_MS = 200;
const BATCH_BYTES = 2 * 2 ** 20;
/** Records are made while less than this waits for the store, and of this much in one turn of the event loop. */
const AHEAD_BYTES = 8 * 2 ** 20;
const SLICE_BYTES = 2 ** 19;

/** Writes records behind the episodes. No failure here reaches an episode. */
export class Recorder {
  written = 0;
  /** Records given up. */
  lost = 0;
  /** Writes that failed, those that are tried again included. */
  failedWrites = 0;
  readonly #store: RecordStore;
  readonly #log: Log;
  readonly #queue: RecordQueue;
  readonly #newest = new BatchWriter();
  /** A batch that the store has not taken yet. Newer records wait behind it. */
  #offered: Batch | undefined;
  #dropped = 0;
  #timer: NodeJS.Timeout | undefined;
  #writing: Promise<void> = Promise.resolve();
  #queued: Promise<void> | undefined;
  #storeIsBusy = false;
  #madeThisTurn = 0;
  #nextTurn: NodeJS.Immediate | undefined;

  /** Records that find no room in `queue`, while the store is slow or locked, are dropped and counted. */
  constructor(store: RecordStore, queue: RecordQueue, log: Log) {
    this.#queue = queue;
    this.#store = store;
    this.#log = log;
  }

  /** Whether records are waiting to be made, and the store takes them. */
  get isBehind(): boolean {
    return this.#queue.length > 0 && !this.#storeIsBusy;
  }

  add(ended: Ended): void {
    try {
      if (!this.#queue.add(ended)) this.#dropped++;
    } catch (error) {
      this.#fail(1, messageOf(error));
    }
    this.#makeRecords();
  }

  /** Resolves when every record added so far has been offered to the store. It never rejects. */
  async flush(): Promise<void> {
    const { added } = this.#queue;
    while (this.#queue.taken < added && !this.#storeIsBusy) {
      await (this.#newest.bytes > AHEAD_BYTES ? this.#writeNext() : nextTurn());
      this.#makeRecords();
    }
    await this.#writeNext();
  }

  async close(): Promise<void> {
    await this.#writeNext();
    await this.flush();
    clearTimeout(this.#timer);
    clearImmediate(this.#nextTurn);
    const left = (this.#offered?.ends.length ?? 0) + this.#newest.take().ends.length + this.#queue.length;
    while (this.#queue.take());
    if (left > 0) this.#fail(left, "the store stayed unavailable");
  }

  /** Long episodes that end together are recorded a slice at a time, so that other steps get in between. */
  #makeRecords(): void {
    while (this.#madeThisTurn < SLICE_BYTES && this.#newest.bytes <= AHEAD_BYTES) {
      const ended = this.#queue.take();
      if (!ended) break;
      const before = this.#newest.bytes;
      try {
        const { episode, status } = ended;
        this.#newest.add(summaryOf(episode, status), recordPieces(episode, status));
      } catch (error) {
        this.#fail(1, messageOf(error));
      }
      this.#madeThisTurn += this.#newest.bytes - before;
    }
    if (this.#madeThisTurn > 0) {
      this.#nextTurn ??= setImmediate(() => {
        [this.#nextTurn, this.#madeThisTurn] = [undefined, 0];
        if (this.#queue.length > 0) this.#makeRecords();
      });
    }
    if (this.#newest.bytes > BATCH_BYTES && !this.#storeIsBusy) void this.#writeNext();
    else this.#flushSoon();
  }

  /** Writes what has been made, after the write that is under way. */
  #writeNext(): Promise<void> {
    this.#queued ??= this.#writing.then(() => {
      this.#queued = undefined;
      return this.#write();
    });
    this.#writing = this.#queued;
    return this.#queued;
  }

  #flushSoon(): void {
    this.#timer ??= setTimeout(() => void this.#writeNext(), DELAY_MS);
  }

  async #write(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#dropped > 0) this.#fail(this.#dropped, "the store does not keep up");
    this.#dropped = 0;
    if (this.#offered) await this.#offer(this.#offered);
    if (!this.#offered && this.#newest.bytes > 0) await this.#offer(this.#newest.take());
    if (this.#queue.length > 0) this.#makeRecords();
    else if (this.#offered) this.#flushSoon();
  }

  async #offer(batch: Batch): Promise<void> {
    this.#offered = batch;
    try {
      await this.#store.append(batch);
      this.written += batch.ends.length;
      this.#storeIsBusy = false;
    } catch (error) {
      this.failedWrites++;
      if (GymError.from(error).retryable) {
        if (!this.#storeIsBusy) this.#log.warn({ cause: messageOf(error) }, "records wait for the store");
        this.#storeIsBusy = true;
        return;
      }
      this.#fail(batch.ends.length, messageOf(error));
    }
    this.#offered = undefined;
    this.#newest.reuse(batch);
  }

  #fail(records: number, cause: string): void {
    this.lost += records;
    this.#log.error({ records, cause }, "records were not written");
  }
}
