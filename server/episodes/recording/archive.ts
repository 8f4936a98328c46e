import { GymError } from "../../../envs/core/errors.js";
import type {
  ListRecordsRequest,
  ListRecordsResponse,
  SummarizeRecordsRequest,
  SummarizeRecordsResponse,
} from "../../../proto/calls.js";
import type { EpisodeRecord } from "../../../proto/record.js";
import type { RecordStore, RunStore } from "../../store/store.js";
import type { Recorder } from "./recorder.js";

/** Reads stored records. Each read first writes what is waiting, so a caller sees its own episodes. */
export class Archive {
  readonly #store: RecordStore;
  readonly #recorder: Recorder;

  constructor(store: RecordStore, recorder: Recorder) {
    this.#store = store;
    this.#recorder = recorder;
  }

  async get(id: string): Promise<EpisodeRecord> {
    await this.#recorder.flush();
    const line = await this.#store.get(id);
    if (line !== undefined) return recordIn(line);
    throw new GymError(
      "NOT_FOUND",
      `no record has the episode id ${JSON.stringify(id)}; list the records to find it`,
    );
  }

  async list({
    filter = {},
    limit = 50,
    cursor,
    whole = false,
  }: ListRecordsRequest): Promise<ListRecordsResponse> {
    await this.#recorder.flush();
    const page = await this.#store.list({ filter, limit, cursor, whole });
    return {
      records: page.records.map(({ summary, line }) =>
        line ? { summary, record: recordIn(line) } : { summary },
      ),
      next_cursor: page.nextCursor,
    };
  }

  async summarize({ filter = {}, points = 60 }: SummarizeRecordsRequest): Promise<SummarizeRecordsResponse> {
    await this.#recorder.flush();
    return this.#store.summarize(filter, points);
  }

  async runs(): Promise<RunStore> {
    await this.#recorder.flush();
    return this.#store;
  }
}

/** A record from before there were labels has none. */
function recordIn(line: string): EpisodeRecord {
  const record = JSON.parse(line);
  record.labels ??= {};
  return record;
}
