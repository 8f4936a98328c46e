import { GymError, messageOf } from "../../envs/core/errors.js";
import type { Json } from "../../envs/core/json.js";
import type { EpisodeRecord, RecordSummary } from "../../proto/record.js";
import type { Log } from "../log.js";
import { type Batch, BatchWriter } from "../store/records/batch.js";
import type { RecordStore } from "../store/store.js";
import { RecordLines } from "./record-lines.js";

const DELAY_MS = 200;
const BATCH_BYTES = 2 * 2 ** 20;
/** Records beyond this much, waiting for a store that is slow or locked, are dropped and counted. */
const BACKLOG_BYTES = 256 * 2 ** 20;

/** Writes records behind the episodes. No failure here reaches an episode. */
export class Recorder {
  written = 0;
  /** Records given up. */
  lost = 0;
  /** Writes that failed, those that are tried again included. */
  failedWrites = 0;
  readonly #store: RecordStore;
  readonly #log: Log;
  readonly #lines = new RecordLines();
  readonly #newest = new BatchWriter();
  /** A batch that the store has not taken yet. Newer records wait behind it. */
  #offered: Batch | undefined;
  #dropped = 0;
  #timer: NodeJS.Timeout | undefined;
  #writing: Promise<void> = Promise.resolve();
  #queued: Promise<void> | undefined;
  #storeIsBusy = false;

  constructor(store: RecordStore, log: Log) {
    this.#store = store;
    this.#log = log;
  }

  /** Whether enough is waiting to write now, and the store takes it. */
  get hasFullBatch(): boolean {
    return this.#newest.bytes > BATCH_BYTES && !this.#storeIsBusy;
  }

  add(record: EpisodeRecord): void {
    try {
      if ((this.#offered?.text.length ?? 0) + this.#newest.bytes > BACKLOG_BYTES) this.#dropped++;
      else this.#newest.add(summaryOf(record), this.#lines.of(record));
    } catch (error) {
      this.#fail(1, messageOf(error));
    }
    if (this.hasFullBatch) void this.flush();
    else this.#flushSoon();
  }

  /** Resolves when every record added so far has been offered to the store. It never rejects. */
  flush(): Promise<void> {
    this.#queued ??= this.#writing.then(() => {
      this.#queued = undefined;
      return this.#write();
    });
    this.#writing = this.#queued;
    return this.#queued;
  }

  async close(): Promise<void> {
    await this.flush();
    clearTimeout(this.#timer);
    const left = (this.#offered?.ends.length ?? 0) + this.#newest.take().ends.length;
    if (left > 0) this.#fail(left, "the store stayed unavailable");
  }

  #flushSoon(): void {
    this.#timer ??= setTimeout(() => void this.flush(), DELAY_MS);
  }

  async #write(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#dropped > 0) this.#fail(this.#dropped, "the store does not keep up");
    this.#dropped = 0;
    if (this.#offered) await this.#offer(this.#offered);
    if (!this.#offered && this.#newest.bytes > 0) await this.#offer(this.#newest.take());
    if (this.#offered) this.#flushSoon();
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
  }

  #fail(records: number, cause: string): void {
    this.lost += records;
    this.#log.error({ records, cause }, "records were not written");
  }
}

function summaryOf(record: EpisodeRecord): RecordSummary {
  const { env, seed, options } = record.spec;
  return {
    episode_id: record.episode_id,
    started_at: record.started_at,
    env,
    seed,
    family: label(options.family),
    difficulty: label(options.difficulty),
    role: label(options.role),
    mode: label(options.mode),
    buffer: label(options.buffer),
    status: record.status,
    steps: record.steps.length,
    score: record.score,
    total_reward: record.return,
  };
}

function label(option: Json | undefined): string {
  return typeof option === "string" ? option : "";
}
