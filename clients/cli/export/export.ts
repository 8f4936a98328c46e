// The formats and selections of `zerogym records export`.

import { createWriteStream, existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Command, Option, type OptionValues } from "commander";
import { SOLVED_SCORE } from "../../../envs/core/environment.js";
import type { EpisodeRecord } from "../../../proto/record.js";
import { transcriptLine } from "./transcript.js";

type Records = AsyncIterable<EpisodeRecord>;

export function addExportOptions(command: Command): Command {
  const help = "whole records, a table, or transcripts for fine-tuning (default: by the file's name)";
  return command
    .addOption(new Option("--format <name>", help).choices(["jsonl", "parquet", "chat"]))
    .option("--solved", "only solved episodes")
    .option("--best", "only the episode with the highest return in each group");
}

export async function exportRecords(
  file: string | undefined,
  records: Records,
  { format = /\.parquet$/i.test(file ?? "") ? "parquet" : "jsonl", solved, best }: OptionValues,
): Promise<void> {
  if (format === "chat" && /\.parquet$/i.test(file ?? "")) {
    throw new Error("transcripts are JSON Lines; give the file a name that ends in .jsonl");
  }
  let count = 0;
  async function* wanted(): Records {
    for await (const record of records) {
      if ((!solved || record.score >= SOLVED_SCORE) && (format !== "chat" || record.steps.length > 0))
        yield record;
    }
  }
  async function* chosen(): Records {
    for await (const record of best ? (await import("./best.js")).bestOfEachGroup(wanted()) : wanted()) {
      count++;
      yield record;
    }
  }
  async function* lines(): AsyncGenerator<string> {
    for await (const record of chosen()) {
      yield `${format === "chat" ? transcriptLine(record) : JSON.stringify(record)}\n`;
    }
  }
  if (file === undefined) {
    if (format === "parquet") throw new Error("Parquet needs a file; name one, such as records.parquet");
    return pipeline(lines, process.stdout, { end: false });
  }
  await create(file, async (path) =>
    format === "parquet"
      ? (await import("./parquet.js")).writeParquet(path, chosen())
      : pipeline(lines, createWriteStream(path)),
  );
  console.log(`Wrote ${count} ${format === "chat" ? "transcripts" : "records"} to ${file}`);
}

/** The file appears only when it is whole. */
async function create(file: string, write: (path: string) => Promise<void>): Promise<void> {
  const checkFree = (): void => {
    if (existsSync(file)) throw new Error(`${file} exists; remove it, or name another file`);
  };
  checkFree();
  if (!existsSync(dirname(file))) throw new Error(`there is no folder ${dirname(file)}; make it first`);
  const partial = `${file}.${process.pid}.partial`;
  try {
    await write(partial);
    checkFree();
    await rename(partial, file);
  } finally {
    await rm(partial, { force: true });
  }
}
