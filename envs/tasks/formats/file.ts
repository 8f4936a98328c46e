import { createReadStream, type Stats } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { type SetLimits, setTooLarge } from "./limits.js";
import type { NamedColumns, TaskFile } from "./row.js";
import { formatOf, streamRows } from "./rows.js";
import { decodeStream, type TextSource } from "./text.js";

const CHUNK_BYTES = 2 ** 16;

export interface FileOptions {
  readonly text: TextSource;
  readonly limits: SetLimits;
  /** How many of the set's bytes are left for this file. */
  readonly room: number;
  /** The columns that the user names. */
  readonly named: NamedColumns;
}

/** Measures a file, so that a set over its limit is refused before any row is read. */
export async function openTaskFile(path: string, stats: Stats, options: FileOptions): Promise<TaskFile> {
  const { text, limits, room, named } = options;
  // A pipe can be read only once, so its name alone tells what it is.
  const start = stats.isFile()
    ? (await createReadStream(path, { end: 3 }).toArray()).map((bytes) => bytes.toString("latin1")).join("")
    : undefined;
  if (start === "PAR1" || /\.parquet$/i.test(path))
    return (await import("./parquet/parquet.js")).openParquet(path, room);
  const packed = start === undefined ? /\.gz$/i.test(path) : start.startsWith("\x1f\x8b");

  let read = 0;
  async function* chunks(): AsyncGenerator<Buffer> {
    const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
    read = 0;
    // An error of either stream ends the last one, and so reaches the reader.
    for await (const chunk of packed
      ? pipeline(file, createGunzip({ chunkSize: CHUNK_BYTES }), () => {})
      : file) {
      read += chunk.length;
      if (read > room) throw setTooLarge(text.name, limits);
      yield chunk;
    }
  }
  // Unpacking takes a small part of the time that reading rows does.
  if (packed && stats.isFile()) for await (const _ of chunks());
  const bytes = read || stats.size;
  return {
    path,
    bytes,
    unit: "line",
    async *batches() {
      const format = formatOf(path.replace(/\.gz$/i, ""));
      const source = chunks();
      try {
        for await (const rows of streamRows(decodeStream(source, text), { format, limits, named })) {
          yield { rows, share: read / (bytes || 1) };
        }
      } finally {
        // A reader that stops at a fault leaves the file open.
        await source.return(undefined);
      }
    },
  };
}
