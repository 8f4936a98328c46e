// Records as the rows of an export. The server makes them, and a client only picks among them and writes.

export type ExportFormat = "jsonl" | "chat" | "table";

export type ExportColumn = {
  readonly name: string;
  readonly type: "STRING" | "INT64" | "DOUBLE" | "BOOLEAN" | "TIMESTAMP";
};

export type ExportRow = {
  /** One line of JSON: a record, a transcript, or a table's cells by name. */
  readonly line: string;
  /** Equal for the episodes of one group. It is empty for one with no step, which is never the best. */
  readonly group: string;
  readonly reward: number;
};

export type ExportPage = {
  readonly columns: readonly ExportColumn[];
  readonly rows: readonly ExportRow[];
  readonly next_cursor: string;
  readonly dropped: number;
};
