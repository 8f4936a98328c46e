import { setImmediate as nextTurn } from "node:timers/promises";
import { GymError, messageOf } from "../../../envs/core/errors.js";
import type { Log } from "../../log.js";
import { type Batch, BatchWriter } from "../../store/records/batch.js";
import type { StoredSummary } from "../../store/records/rows.js";
import { Tallies, type Tally } from "../../store/runs/tallies.js";
import type { RecordStore } from "../../store/store.js";
import type { Ended, RecordQueue } from "./record-queue.js";
import { recordPieces } from "./record-text.js";
import { SpaceWatch } from "./space-watch.js";
import { summaryOf } from "./summary.js";

const DELAY_MS = 200;
/** Each try at a store that refuses a batch compresses it again. */
const RETRY_MS = 1000;
const BATCH_BYTES = 2 * 2 ** 20;
/** Records are made while less than this waits for the store, and of this much in one turn of the event loop. */
const AHEAD_BYTES = 8 * 2 ** 20;
const SLICE_BYTES = 2 ** 19;
/** While records are being lost, the log says so this often. */
const LOSS_LOG_MS = 10_000;

/** Writes records behind the episodes. No failure here reaches an episode. Of a record that is lost, the figures stay. */
export class Recorder {
  written = 0;
  /** Records given up. */
  lost = 0;
  /** Writes that failed, those that are tried again included. */
  failedWrites = 0;
  /** Of the store, at the last write. */
  storeBytes = 0;
  readonly #store: RecordStore;
  readonly #log: Log;
  readonly #queue: RecordQueue;
  readonly #newest = new BatchWriter();
  /** A batch that the store has not taken yet. Newer records wait behind it. */
  #offered: Batch | undefined;
  readonly #space: SpaceWatch;
  /** The figures of lost records that the store has not taken yet, oldest first. The last takes new ones. */
  #lost = [new Tallies()];
  #untold = { records: 0, cause: "", toldAt: -Infinity };
  #timer: NodeJS.Timeout | undefined;
  #writing: Promise<void> = Promise.resolve();
  #queued: Promise<void> | undefined;
  /** Why the store takes no records for now. */
  #fault: GymError | undefined;
  #closed = false;
  #madeThisTurn = 0;
  #nextTurn: NodeJS.Immediate | undefined;

  /** Records that find no room in `queue`, while the store is locked or full, are lost. */
  constructor(store: RecordStore, queue: RecordQueue, log: Log) {
    this.#queue = queue;
    this.#store = store;
    this.#log = log;
    this.#space = new SpaceWatch(log);
  }

  /** Whether records are waiting to be made, and the store takes them. */
  get isBehind(): boolean {
    return this.#queue.length > 0 && !this.#fault;
  }

  /** Whether the store takes records more slowly than they come, and there is no room for more. */
  get isSwamped(): boolean {
    return this.#queue.isFull && !this.#fault;
  }

  /** Whether the store refused the last write, and records wait. */
  get isBlocked(): boolean {
    return this.#fault !== undefined;
  }

  /** Whether any episode has ended on this server. */
  get isUsed(): boolean {
    return this.#queue.added > 0;
  }

  add(ended: Ended): void {
    try {
      if (this.#fault && this.#queue.isFull)
        this.#lose([summaryOf(ended.episode, ended.status)], this.#fault);
      else this.#queue.add(ended, this.#fault?.details?.fault !== "full");
    } catch (error) {
      this.#lose([summaryOf(ended.episode, ended.status)], error);
    }
    this.#makeRecords();
  }

  /** Resolves when every record added so far has been offered to the store. It never rejects. */
  async flush(): Promise<void> {
    const { added } = this.#queue;
    // The store may have recovered.
    if (this.#fault) await this.#writeNext();
    while (this.#queue.taken < added && !this.#fault) {
      await (this.#newest.bytes > AHEAD_BYTES ? this.#writeNext() : nextTurn());
      this.#makeRecords();
    }
    if (!this.#fault) await this.#writeNext();
  }

  /** Flushes, and then runs `read` with the figures of the records that the store still knows nothing of. */
  async afterFlush<T>(read: (unwritten: readonly Tally[]) => Promise<T>): Promise<T> {
    await this.flush();
    if (!this.#fault && this.#lost.every(({ size }) => size === 0)) return read([]);
    // No write may end during the read, or its records would count twice.
    const result = this.#writing.then(() => {
      const waiting = new Tallies();
      for (const summary of this.#waiting()) waiting.add(summary);
      return read([waiting, ...this.#lost].flatMap((tallies) => tallies.list()));
    });
    this.#writing = result.then(
      () => {},
      () => {},
    );
    return result;
  }

  async close(): Promise<void> {
    await this.flush();
    this.#closed = true;
    clearImmediate(this.#nextTurn);
    await this.#writing;
    if (this.#fault) this.#lose(this.#waiting(), this.#fault);
    this.#offered = undefined;
    this.#newest.take();
    while (this.#queue.take());
    this.#untold.toldAt = -Infinity;
    await this.#writeNext();
  }

  #waiting(): StoredSummary[] {
    return [
      ...(this.#offered ? JSON.parse(this.#offered.summaries) : []),
      ...this.#newest.summaries,
      ...this.#queue.list().map(({ episode, status }) => summaryOf(episode, status)),
    ];
  }

  /** Long episodes that end together are recorded a slice at a time, so that other steps get in between. */
  #makeRecords(): void {
    while (this.#madeThisTurn < SLICE_BYTES && this.#newest.bytes <= AHEAD_BYTES) {
      const ended = this.#queue.take();
      if (!ended) break;
      const before = this.#newest.bytes;
      const { episode, status } = ended;
      const summary = summaryOf(episode, status);
      try {
        this.#newest.add(summary, recordPieces(episode, status));
      } catch (error) {
        this.#lose([summary], error);
      }
      this.#madeThisTurn += this.#newest.bytes - before;
    }
    if (this.#madeThisTurn > 0) {
      this.#nextTurn ??= setImmediate(() => {
        [this.#nextTurn, this.#madeThisTurn] = [undefined, 0];
        if (this.#queue.length > 0) this.#makeRecords();
      });
    }
    if (this.#newest.bytes > BATCH_BYTES && !this.#fault && !this.#closed) void this.#writeNext();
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
    if (this.#closed) return;
    this.#timer ??= setTimeout(() => void this.#writeNext(), this.#fault ? RETRY_MS : DELAY_MS);
  }

  async #write(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#offered) await this.#offer(this.#offered);
    if (!this.#offered && this.#newest.bytes > 0) await this.#offer(this.#newest.take());
    await this.#writeLost();
    if (this.#queue.length > 0) this.#makeRecords();
    else if (this.#offered || this.#untold.records > 0) this.#flushSoon();
  }

  async #offer(batch: Batch): Promise<void> {
    this.#offered = batch;
    try {
      const space = await this.#store.append(batch);
      this.written += batch.ends.length;
      this.storeBytes = space.bytes;
      this.#space.see(space);
      if (this.#fault) this.#log.warn("records are being written again");
    } catch (error) {
      this.failedWrites++;
      const fault = GymError.from(error);
      if (fault.retryable) {
        const level = fault.details?.fault === "locked" ? "warn" : "error";
        if (!this.#fault)
          this.#log[level]({ cause: fault.message }, "records wait for the store; rewards go on");
        this.#fault = fault;
        return;
      }
      this.#lose(JSON.parse(batch.summaries), fault);
    }
    this.#fault = undefined;
    this.#offered = undefined;
    this.#newest.reuse(batch);
  }

  #lose(summaries: readonly StoredSummary[], cause: unknown): void {
    for (const summary of summaries) this.#lost.at(-1)?.add(summary);
    this.lost += summaries.length;
    this.#untold.records += summaries.length;
    this.#untold.cause = messageOf(cause);
  }

  async #writeLost(): Promise<void> {
    const { records, cause, toldAt } = this.#untold;
    if (records > 0 && performance.now() - toldAt >= LOSS_LOG_MS) {
      this.#log.error({ records, cause }, "records were not written");
      this.#untold = { records: 0, cause, toldAt: performance.now() };
    }
    // Where the records have just waited for a lock, so would their figures.
    if (this.#fault?.details?.fault === "locked") return;
    // One set that failed before, and the one that has grown since.
    for (let sets = this.#lost.length; sets > 0; sets--) {
      if (this.#lost.length === 1) this.#lost.push(new Tallies());
      try {
        const tallies = this.#lost[0]?.list() ?? [];
        if (tallies.length > 0) await this.#store.appendLost(tallies);
        this.#lost.shift();
      } catch {
        this.failedWrites++;
        return;
      }
    }
  }
}
