import { digest } from "../../envs/core/digest.js";
import { SOLVED_SCORE } from "../../envs/core/environment.js";
import type { RequestOf } from "../../proto/calls.js";
import type { ExportFormat, ExportPage } from "../../proto/export.js";
import { type EpisodeRecord, groupOf } from "../../proto/record.js";
import type { Archive } from "../episodes/recording/archive.js";
import { COLUMNS, tableLine } from "./table.js";
import { transcriptLine } from "./transcript.js";

const PAGE_RECORDS = 200;

const LINES: Readonly<Record<ExportFormat, (record: EpisodeRecord) => string>> = {
  jsonl: (record) => JSON.stringify(record),
  chat: transcriptLine,
  table: tableLine,
};

/** One page of stored records, as the rows of an export. */
export async function exportPage(
  archive: Archive,
  { filter, format = "jsonl", solved, cursor }: RequestOf<"export_records">,
): Promise<ExportPage> {
  if (!cursor) await archive.awaitOthers();
  const { records, next_cursor, dropped } = await archive.list({
    filter,
    cursor,
    limit: PAGE_RECORDS,
    whole: true,
  });
  const rows = records
    .flatMap(({ record }) => record ?? [])
    .filter(
      ({ score, steps }) => (!solved || score >= SOLVED_SCORE) && (format !== "chat" || steps.length > 0),
    )
    .map((record) => ({
      line: LINES[format](record),
      group: record.steps.length > 0 ? digest(groupOf(record)) : "",
      reward: record.return,
    }));
  return { columns: format === "table" ? COLUMNS : [], rows, next_cursor, dropped };
}
