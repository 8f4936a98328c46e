import { GymError, messageOf } from "../../envs/core/errors.js";
import type { Json } from "../../envs/core/json.js";
import type { EpisodeRecord, RecordSummary } from "../../proto/record.js";
import type { Log } from "../log.js";
import type { RecordStore, StoredRecord } from "../store/store.js";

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
  #waiting: StoredRecord[] = [];
  #waitingBytes = 0;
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
    return this.#waitingBytes > BATCH_BYTES && !this.#storeIsBusy;
  }

  add(record: EpisodeRecord): void {
    try {
      this.#keep({ summary: summaryOf(record), line: JSON.stringify(record) });
    } catch (error) {
      this.#fail(1, messageOf(error));
    }
    if (this.hasFullBatch) void this.flush();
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
    if (this.#waiting.length > 0) this.#fail(this.#waiting.length, "the store stayed unavailable");
  }

  #keep(record: StoredRecord): void {
    if (this.#waitingBytes > BACKLOG_BYTES) {
      this.#dropped++;
      return;
    }
    this.#waiting.push(record);
    this.#waitingBytes += record.line.length;
    this.#timer ??= setTimeout(() => void this.flush(), DELAY_MS);
  }

  async #write(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#dropped > 0) this.#fail(this.#dropped, "the store does not keep up");
    const batch = this.#waiting;
    this.#waiting = [];
    this.#waitingBytes = 0;
    this.#dropped = 0;
    if (batch.length === 0) return;
    try {
      await this.#store.append(batch);
      this.written += batch.length;
      this.#storeIsBusy = false;
    } catch (error) {
      this.failedWrites++;
      if (!GymError.from(error).retryable) return this.#fail(batch.length, messageOf(error));
      if (!this.#storeIsBusy) this.#log.warn({ cause: messageOf(error) }, "records wait for the store");
      this.#storeIsBusy = true;
      for (const record of batch) this.#keep(record);
    }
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
