import { closeSync, openSync } from "node:fs";
import {
  asyncBufferFromFile,
  type FileMetaData,
  parquetMetadataAsync,
  parquetSchema,
  type SchemaTree,
} from "hyparquet";
import { assembleColumn } from "hyparquet/src/assemble.js";
import { isFlatColumn } from "hyparquet/src/schema.js";
import { messageOf } from "../../../core/errors.js";
import type { Json } from "../../../core/json.js";
import type { Batch, Row, TaskFile } from "../row.js";
import { PARSERS } from "./cells.js";
import { ColumnPages } from "./pages.js";

/** Rows put together at a time. Few, since one row of tests can be many megabytes. */
const BATCH_ROWS = 16;

/** Reads page by page, because pandas saves a million rows as one row group, which the library would hold whole. */
export async function openParquet(path: string, room: number): Promise<TaskFile> {
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file).catch((error: unknown) => {
    const fix = "if it is cut short or is a Git LFS pointer, download it again";
    throw new Error(`it is not a whole Parquet file (${messageOf(error)}); ${fix}`);
  });
  return {
    path,
    bytes: measure(path, metadata, room),
    unit: "row",
    batches: () => batchesOf(path, metadata),
  };
}

/** The file's bytes when unpacked, or else some number over `room`. */
function measure(path: string, { row_groups, schema }: FileMetaData, room: number): number {
  const file = openSync(path, "r");
  let [bytes, line] = [0, 0];
  try {
    for (const group of row_groups) {
      for (const chunk of group.columns) bytes += new ColumnPages(file, chunk, schema).measure(room - bytes);
      line += Number(group.num_rows);
    }
    return bytes;
  } catch (error) {
    throw damaged(line, error);
  } finally {
    closeSync(file);
  }
}

function damaged(soundRows: number, error: unknown): Error {
  return new Error(`its Parquet data is damaged at or after row ${soundRows + 1} (${messageOf(error)})`);
}

async function* batchesOf(path: string, metadata: FileMetaData): AsyncGenerator<Batch> {
  const schema = parquetSchema(metadata);
  const file = openSync(path, "r");
  let line = 0;
  try {
    for (const group of metadata.row_groups) {
      const leaves = group.columns.map((chunk) => new ColumnPages(file, chunk, metadata.schema));
      for (let left = Number(group.num_rows); left > 0; left -= BATCH_ROWS) {
        const count = Math.min(left, BATCH_ROWS);
        const columns = schema.children.map(
          (column) => [column.element.name, cellsOf(schema, column, leaves, count)] as const,
        );
        const rows = Array.from({ length: count }, (_, at): Row => {
          const fields = Object.fromEntries(columns.map(([name, cells]) => [name, cells[at] ?? null]));
          return { kind: "row", line: ++line, fields };
        });
        yield { rows, share: line / Number(metadata.num_rows) };
      }
    }
  } catch (error) {
    throw damaged(line, error);
  } finally {
    closeSync(file);
  }
}

function cellsOf(
  schema: SchemaTree,
  column: SchemaTree,
  leaves: readonly ColumnPages[],
  count: number,
): readonly Json[] {
  const own = leaves.filter(({ path }) => path[0] === column.element.name);
  const parts = own.map((leaf) => [leaf.path.join("."), leaf.take(count)] as const);
  if (isFlatColumn([schema, column])) return parts[0]?.[1].data[0] ?? [];
  return assembleColumn(column, new Map(parts), PARSERS, 0, count);
}
