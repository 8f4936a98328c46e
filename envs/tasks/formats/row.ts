import { isJsonObject, type Json, type JsonObject } from "../../core/json.js";

/** The fields of one task, or why they cannot be read. */
export type Fields =
  { readonly kind: "row"; readonly fields: JsonObject } | { readonly kind: "fault"; readonly cause: string };

/** `line` counts from 1 and is where the row starts. `hidesRest` marks a fault after which no row can be found. */
export type Row = Fields & { readonly line: number; readonly hidesRest?: true };

export function rowOf(line: number, value: Json): Row {
  if (isJsonObject(value)) return { kind: "row", line, fields: value };
  return { kind: "fault", line, cause: 'a task must have named fields, such as "question" and "answer"' };
}

/** Whether a number written in decimal would come back from floating point with other digits. */
export function losesDigits(written: string): boolean {
  const value = Number(written);
  if (Number.isNaN(value)) return false;
  const digits = (text: string): string => text.replace(/e.*|\D/gi, "").replace(/^0+|(?<!0)0+$/g, "");
  return Math.abs(value) > Number.MAX_SAFE_INTEGER || digits(written) !== digits(String(value));
}

/** Gives the line of each offset into `text`. Offsets must not decrease from call to call. */
export function lineFinder(text: string): (offset: number) => number {
  let line = 1;
  let next = text.indexOf("\n");
  return (offset) => {
    for (; next >= 0 && next < offset; next = text.indexOf("\n", next + 1)) line++;
    return line;
  };
}

/** `share` is how much of the file has been read, from 0 to 1. */
export type Batch = { readonly rows: Iterable<Row>; readonly share: number };

export interface TaskFile {
  readonly path: string;
  /** Unpacked, as far as that is known before the rows are read. */
  readonly bytes: number;
  /** What a row's `line` counts. */
  readonly unit: "line" | "row";
  batches(): AsyncIterable<Batch>;
}

/** The columns that the user names. With `any`, a table's first line is its header, whatever it holds. */
export type NamedColumns = readonly string[] | "any";
