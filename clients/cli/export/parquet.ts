import { fileWriter, ParquetWriter, schemaFromColumnData } from "hyparquet-writer";
import type { JsonObject } from "../../../envs/core/json.js";
import type { ExportColumn } from "../../../proto/export.js";

/** A row group is written when it reaches either. */
const GROUP_ROWS = 10_000;
const GROUP_CHARACTERS = 16 * 2 ** 20;

/** Writes a table whose rows come as lines of JSON. */
export async function writeParquet(
  path: string,
  columns: readonly ExportColumn[],
  lines: AsyncIterable<string>,
): Promise<void> {
  const columnsOf = (rows: readonly JsonObject[]) =>
    columns.map(({ name, type }) => ({
      name,
      type,
      data: rows.map(({ [name]: cell }) =>
        typeof cell === "number" && type !== "DOUBLE" ? BigInt(cell) : cell,
      ),
      // Both are held in memory until the file ends.
      offsetIndex: false,
      statistics: type !== "STRING",
    }));
  const schema = schemaFromColumnData({ columnData: columnsOf([]) });
  const writer = new ParquetWriter({ writer: fileWriter(path), schema });
  const rows: JsonObject[] = [];
  let characters = 0;
  const flush = async (): Promise<void> => {
    characters = 0;
    await writer.write({ columnData: columnsOf(rows.splice(0)), rowGroupSize: GROUP_ROWS });
  };
  for await (const line of lines) {
    characters += line.length;
    if (rows.push(JSON.parse(line)) >= GROUP_ROWS || characters >= GROUP_CHARACTERS) await flush();
  }
  await flush();
  await writer.finish();
}
