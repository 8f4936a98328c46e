// The formats and selections of `zerogym records export`.

import { createWriteStream } from "node:fs";
import { extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Command, Option, type OptionValues } from "commander";
import type { ExportRow } from "../../../proto/export.js";
import type { Client, RecordFilter } from "../../typescript/index.js";
import { warnOfDropped } from "../terminal/output.js";
import { createWhole } from "./whole-file.js";

type Format = "jsonl" | "parquet" | "chat";

/** Endings that promise a format which an export does not write. */
const OTHER_FORMAT =
  /^\.(csv|tsv|xlsx?|ods|arrow|feather|orc|avro|h5|pkl|pickle|db|sqlite3?|xml|html|ya?ml|t?gz|gzip|bz2|xz|zstd?|lz4|br|zip|7z|tar)$/;

export function addExportOptions(command: Command): Command {
  const help = "whole records, a table, or transcripts for fine-tuning (default: by the file's name)";
  return command
    .addOption(new Option("--format <name>", help).choices(["jsonl", "parquet", "chat"]))
    .option("--solved", "only solved episodes")
    .option("--best", "only the episode with the highest return in each group");
}

/** Throws when the file's name promises another format than the one that is written. */
export function formatOf(file: string | undefined, given: Format | undefined): Format {
  const ending = extname(file ?? "").toLowerCase();
  const format = given ?? (ending === ".parquet" ? "parquet" : "jsonl");
  if (OTHER_FORMAT.test(ending)) {
    throw new Error(
      `an export writes no ${ending} file; give a name that ends in ${given === "jsonl" || given === "chat" ? ".jsonl" : ".jsonl or .parquet"}`,
    );
  }
  if (format === "parquet" && (file === undefined || /^\.(nd)?jsonl?$/.test(ending))) {
    throw new Error("Parquet needs a file of its own kind; name one, such as records.parquet");
  }
  if (format !== "parquet" && ending === ".parquet") {
    throw new Error(`the format ${format} is JSON Lines; give the file a name that ends in .jsonl`);
  }
  return format;
}

export async function exportRecords(
  client: Client,
  file: string | undefined,
  filter: RecordFilter,
  { format: given, solved, best }: OptionValues,
): Promise<void> {
  const format = formatOf(file, given);
  const request = { filter, solved, format: format === "parquet" ? "table" : format } as const;
  const first = await client.call("export_records", request);
  let { dropped } = first;
  async function* rows(): AsyncGenerator<ExportRow> {
    let page = first;
    yield* page.rows;
    while (page.next_cursor) {
      page = await client.call("export_records", { ...request, cursor: page.next_cursor });
      dropped = Math.max(dropped, page.dropped);
      yield* page.rows;
    }
  }
  let count = 0;
  async function* lines(): AsyncGenerator<string> {
    for await (const { line } of best ? (await import("./best.js")).bestOfEachGroup(rows()) : rows()) {
      count++;
      yield `${line}\n`;
    }
  }
  if (file === undefined) {
    await pipeline(lines, process.stdout, { end: false });
    return warnOfDropped(dropped);
  }
  await createWhole(file, async (path) =>
    format === "parquet"
      ? (await import("./parquet.js")).writeParquet(path, first.columns, lines())
      : pipeline(lines, createWriteStream(path, { flags: "r+" })),
  );
  console.log(`Wrote ${count} ${format === "chat" ? "transcripts" : "records"} to ${file}`);
  warnOfDropped(dropped);
}
