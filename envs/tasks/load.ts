import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import { digest } from "../core/digest.js";
import { GymError, messageOf } from "../core/errors.js";
import { formatOf, readRows } from "./formats/rows.js";
import { azrRow, isAzrRow, selfevoRow } from "./layouts/columns.js";
import type { TaskSet } from "./task-set.js";

const MAX_FAULTS_SHOWN = 20;

/** Loads a whole file or none of it: a bad row is an error that names its line and cause. */
export async function loadTaskSet(name: string, path: string): Promise<TaskSet> {
  const refuse = (why: string): GymError =>
    new GymError("INVALID_OPTIONS", `Task set "${name}" (${path}) ${why}`);
  const bytes = await readFile(path).catch((error: unknown) => {
    throw refuse(`cannot be read: ${messageOf(error)}`);
  });
  const text = decodeText(bytes);
  if (text === undefined)
    throw refuse("is not a text file (it has NUL bytes); save it as JSONL, JSON, CSV or YAML, uncompressed");

  const read = await readRows(text, formatOf(path));
  const first = read.find((row) => row.kind === "row");
  const kind = first && isAzrRow(first.fields) ? "azr" : "selfevo";
  const checked = read.map((row) =>
    row.kind === "row" ? { ...(kind === "azr" ? azrRow : selfevoRow)(row.fields), line: row.line } : row,
  );
  const faults = checked.flatMap((row) => (row.kind === "fault" ? [`line ${row.line}: ${row.cause}`] : []));
  if (faults.length > 0) {
    const rest = faults.length > MAX_FAULTS_SHOWN ? [`and ${faults.length - MAX_FAULTS_SHOWN} more`] : [];
    const count = faults.length === 1 ? "a bad row" : `${faults.length} bad rows`;
    throw refuse([`has ${count}:`, ...faults.slice(0, MAX_FAULTS_SHOWN), ...rest].join("\n  "));
  }
  const rows = checked.flatMap((row) => (row.kind === "row" ? [row.fields] : []));
  if (rows.length === 0) throw refuse("has no tasks; add a row with a question and an answer");
  return { name, kind, digest: digest(rows), rows };
}

/** Decodes UTF-8, UTF-16 or Windows-1252, as editors and spreadsheets save. Undefined for a binary file. */
export function decodeText(bytes: Uint8Array): string | undefined {
  const [a, b] = bytes;
  let encoding = isUtf8(bytes) ? "utf-8" : "windows-1252";
  if ((a === 0xff && b === 0xfe) || (a && b === 0)) encoding = "utf-16le";
  if ((a === 0xfe && b === 0xff) || (a === 0 && b)) encoding = "utf-16be";
  // As a stream, because otherwise some Node releases read Windows-1252 as Latin-1 and lose € and quotes.
  const decoder = new TextDecoder(encoding);
  const text = decoder.decode(bytes, { stream: true }) + decoder.decode();
  return text.includes("\0") ? undefined : text;
}
