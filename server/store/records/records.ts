import { GymError } from "../../../envs/core/errors.js";
import type { RecordFilter, SummarizeRecordsResponse } from "../../../proto/calls.js";
import type { GroupPage, RunComparison, RunInfo, RunSummary } from "../../../proto/runs.js";
import type { Database, Session, Space } from "../database.js";
import { storeFault } from "../faults.js";
import { labelsOfCohorts } from "../runs/cohorts.js";
import { compareRuns } from "../runs/comparison.js";
import { listGroups, listRuns, summarizeRun } from "../runs/figures.js";
import { pageMatch } from "../runs/matching.js";
import type { Tally } from "../runs/tallies.js";
import type { Found, RecordPage, RecordQuery, RecordStore } from "../store.js";
import { append, appendLost, roomFor } from "./append.js";
import type { Batch } from "./batch.js";
import { readBlock } from "./blocks.js";
import { deleteRun } from "./delete-run.js";
import { largeTextReader } from "./large-texts.js";
import { droppedOf } from "./losses.js";
import { asJson } from "./raw-text.js";
import { both, type Condition, conditionOf, type Place, type RecordRow, summaryOf } from "./rows.js";
import { Summaries } from "./summaries.js";

/** A page of whole records ends once it holds this many characters, well within a frame. */
const PAGE_CHARACTERS = 8 * 1024 * 1024;
/** How many unpacked blocks one call holds at a time. */
const OPEN_BLOCKS = 64;

export class SqlRecords implements RecordStore {
  // One append at a time keeps records in the order of their arrival.
  private lastAppend: Promise<unknown> = Promise.resolve();
  private readonly summaries = new Summaries();

  constructor(
    private readonly database: Database,
    private readonly cap: number,
  ) {}

  append(batch: Batch): Promise<Space> {
    const appended = this.lastAppend.then(() => append(this.database, batch, this.cap));
    this.lastAppend = appended.catch(() => {});
    return appended;
  }

  appendLost(tallies: readonly Tally[]): Promise<void> {
    return appendLost(this.database, tallies);
  }

  async checkWritable(): Promise<void> {
    await roomFor(this.database, 0);
    await this.database.write((session) => session.run("DELETE FROM records WHERE segment < 0"));
  }

  dropped(filter: RecordFilter): Promise<number> {
    return this.database.read((session) => droppedOf(session, filter));
  }

  space(): Promise<Space> {
    return this.database.space();
  }

  async deleteRun(run: string): Promise<number> {
    const records = await deleteRun(this.database, run);
    await this.database.reclaim();
    return records;
  }

  /** Resolves once every append so far has ended. */
  settled(): Promise<unknown> {
    return this.lastAppend;
  }

  get(episodeId: string): Promise<string | undefined> {
    return this.database.read(async (session) => {
      // Sorted here: with ORDER BY, the planner walks the whole table by time in place of the index of ids.
      const rows = await session.all<RecordRow>(
        "SELECT * FROM records WHERE segment IN (SELECT segment FROM record_segments) AND episode_id = ?",
        [episodeId],
      );
      const [latest] = rows.sort((a, b) => b.started_at - a.started_at);
      return latest && this.lineReader(session)(latest);
    });
  }

  list({ filter, limit, cursor, whole }: RecordQuery): Promise<RecordPage> {
    return this.database.read(async (session) => {
      const labelled = await pageMatch(session, filter, !cursor);
      const { sql, values } = both(both(labelled, conditionOf(filter)), olderThan(cursor));
      const rows = await session.all<RecordRow>(
        `SELECT * FROM records WHERE ${sql}
         ORDER BY ${labelled.sorts ? "started_at + 0" : "started_at"} DESC, episode_id DESC LIMIT ?`,
        [...values, limit + 1],
      );
      const labels = await labelsOfCohorts(
        session,
        rows.map((row) => row.cohort),
      );
      const lineAt = this.lineReader(session);
      const records: RecordPage["records"] = [];
      let characters = 0;
      for (const row of rows.slice(0, limit)) {
        const line = whole ? await lineAt(row) : undefined;
        characters += line?.length ?? 0;
        if (characters > PAGE_CHARACTERS && records.length > 0) break;
        const summary = { ...summaryOf(row), ...(row.cohort > 0 && { labels: labels.get(row.cohort) }) };
        records.push(whole ? { summary, line } : { summary });
      }
      const last = records.length < rows.length ? rows[records.length - 1] : undefined;
      return { records, nextCursor: last ? cursorAfter(last) : "" };
    });
  }

  summarize(filter: RecordFilter, points: number): Promise<Found<SummarizeRecordsResponse>> {
    return this.database.read((session) => this.summaries.of(session, filter, points));
  }

  listRuns(filter: RecordFilter, unwritten: readonly Tally[] = []): Promise<RunInfo[]> {
    return this.database.read((session) => listRuns(session, filter, unwritten));
  }

  summarizeRun(
    filter: RecordFilter,
    familiesByStep: boolean,
    unwritten: readonly Tally[] = [],
  ): Promise<Found<RunSummary>> {
    return this.database.read((session) => summarizeRun(session, filter, familiesByStep, unwritten));
  }

  listGroups(filter: RecordFilter, offset: number, limit: number): Promise<Found<GroupPage>> {
    return this.database.read((session) => listGroups(session, filter, offset, limit));
  }

  compareRuns(first: RecordFilter, second: RecordFilter): Promise<Found<RunComparison>> {
    return this.database.read((session) => compareRuns(session, first, second));
  }

  private lineReader(session: Session): (place: Place) => Promise<string> {
    const open = new Map<number, Buffer[]>();
    const withLargeTexts = largeTextReader(session);
    return async ({ block, slot }) => {
      if (!open.has(block)) {
        if (open.size === OPEN_BLOCKS) open.clear();
        open.set(block, await readBlock(session, block));
      }
      const line = open.get(block)?.[slot];
      const json = line && (await withLargeTexts(asJson(line.toString())));
      if (!json)
        throw storeFault("damaged", this.database.name, `block ${block} of its records is unreadable`);
      return json;
    };
  }
}

function cursorAfter(row: RecordRow): string {
  return `${row.started_at}.${Buffer.from(row.episode_id, "utf16le").toString("base64url")}`;
}

function olderThan(cursor: string | undefined): Condition {
  if (!cursor) return { sql: "TRUE", values: [] };
  const [, time, id = ""] = /^(\d{1,16})\.([\w-]*)$/.exec(cursor) ?? [];
  if (!time)
    throw new GymError(
      "INVALID_REQUEST",
      "The cursor is not valid. Send the next_cursor of the page before, or none.",
    );
  return {
    sql: "(started_at, episode_id) < (?, ?)",
    values: [Number(time), Buffer.from(id, "base64url").toString("utf16le")],
  };
}
