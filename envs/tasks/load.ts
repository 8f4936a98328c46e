import { readFile } from "node:fs/promises";
import { GymError, messageOf } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";
import { encodingFor } from "./formats/encodings.js";
import { formatOf, readRows } from "./formats/rows.js";
import { decodeText } from "./formats/text.js";
import { isAzrRow } from "./layouts/columns.js";
import { readRow } from "./layouts/reader.js";
import { TaskSet } from "./task-set.js";

const MAX_ROWS_SHOWN = 20;

export interface LoadOptions {
  /** The encodings that the user named, each as `NAME` or `PATH=NAME`. */
  readonly encoding?: string | readonly string[];
  readonly warn?: (warning: string) => void;
}

/** Loads a whole file or none of it: a bad row is an error that names its line and cause. */
export async function loadTaskSet(name: string, path: string, options: LoadOptions = {}): Promise<TaskSet> {
  const subject = `Task set "${name}" (${path})`;
  const refuse = (why: string): GymError => new GymError("INVALID_OPTIONS", `${subject} ${why}`);
  const bytes = await readFile(path).catch((error: unknown) => {
    throw refuse(`cannot be read: ${messageOf(error)}`);
  });
  const decoded = decodeText(bytes, { name: subject, encoding: encodingFor(path, options.encoding) });
  if (decoded.warning) options.warn?.(decoded.warning);

  const found = await readRows(decoded.text, formatOf(path));
  const written = found.flatMap((row) => (row.kind === "row" ? [row.fields] : []));
  const kind = written[0] && isAzrRow(written[0]) ? "azr" : "selfevo";
  const rows: JsonObject[] = [];
  const faults: string[] = [];
  const doubts: string[] = [];
  for (const row of found) {
    try {
      if (row.kind === "fault") throw new GymError("INVALID_OPTIONS", row.cause);
      const { fields, warning } = readRow(row.fields, { kind, version: "v1", origin: "file" });
      rows.push(fields);
      if (warning) doubts.push(`line ${row.line}: ${warning}`);
    } catch (error) {
      if (!(error instanceof GymError)) throw error;
      faults.push(`line ${row.line}: ${error.message}`);
    }
  }
  if (faults.length > 0) throw refuse(listed("bad", faults));
  if (rows.length === 0) throw refuse("has no tasks; add a row with a question and an answer");
  if (doubts.length > 0) options.warn?.(`${subject} loads, but ${listed("doubtful", doubts)}`);
  return new TaskSet(name, kind, rows, written);
}

function listed(adjective: string, lines: readonly string[]): string {
  const count = lines.length === 1 ? `a ${adjective} row` : `${lines.length} ${adjective} rows`;
  const rest = lines.length > MAX_ROWS_SHOWN ? [`and ${lines.length - MAX_ROWS_SHOWN} more`] : [];
  return [`has ${count}:`, ...lines.slice(0, MAX_ROWS_SHOWN), ...rest].join("\n  ");
}
