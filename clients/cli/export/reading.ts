// Exported records, read back.

import { existsSync } from "node:fs";
import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { messageOf } from "../../../envs/core/errors.js";
import { isJsonObject } from "../../../envs/core/json.js";
import type { EpisodeRecord } from "../../../proto/record.js";
import { entriesOf } from "../commands/replay.js";

type Entry = { readonly place: string; readonly text: string };

export async function* recordsIn(path: string, encodings?: readonly string[]): AsyncGenerator<EpisodeRecord> {
  if (!existsSync(path)) throw new Error(`there is no file ${path}; for a stored run, give --label run=NAME`);
  for await (const { place, text } of /\.parquet$/i.test(path) ? rowsOf(path) : entriesOf(path, encodings)) {
    let record: EpisodeRecord;
    try {
      record = JSON.parse(text);
    } catch (error) {
      throw new Error(`${path}, ${place}${messageOf(error)}`);
    }
    if (!isJsonObject(record?.spec?.options) || !Array.isArray(record.steps)) {
      throw new Error(`${path}, ${place}this is no record; export records as jsonl or parquet, not as chat`);
    }
    yield record;
  }
}

async function* rowsOf(path: string): AsyncGenerator<Entry> {
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file);
  if (!metadata.schema.some(({ name }) => name === "record")) {
    throw new Error(
      `${path} has no column "record"; export the records, not the rollouts, and keep that column`,
    );
  }
  let rowStart = 0;
  for (const { num_rows } of metadata.row_groups) {
    const rowEnd = rowStart + Number(num_rows);
    const range = { rowStart, rowEnd, columns: ["record"] };
    for (const { record } of await parquetReadObjects({ file, metadata, compressors, ...range })) {
      yield { place: `row ${++rowStart}: `, text: record };
    }
  }
}
