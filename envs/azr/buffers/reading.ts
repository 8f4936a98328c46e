import type { z } from "zod";
import { GymError, messageOf } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import { validate } from "../../core/validate.js";
import { guessFormat, readRows } from "../../tasks/formats/rows.js";
import { isAzrRow } from "../../tasks/layouts/columns.js";
import { programRow } from "../../tasks/layouts/reader.js";
import { type Draft, draftsOf, rowFields, type TaskFields, taskFields } from "../task.js";
import { type Refused, refuse } from "../validator.js";
import type { Entry } from "./entries.js";

/** Bounds the work, and the list of refusals, that one call can cause. */
const MAX_ENTRIES = 200_000;
/** YAML is slow to parse, and every other request waits meanwhile. */
const MAX_YAML_CHARS = 128 * 2 ** 10;

/** A commit's tasks, numbered from 0. */
export function entriesOfCommit(tasks: readonly JsonObject[]): Entry[] {
  checkCount(tasks.length);
  return tasks.map((task, index) => ({ index, drafts: draftsFrom(taskFields, task) }));
}

/** A file's rows, numbered by line. A row that cannot be read is refused alone. */
export async function entriesOfFile(content: string): Promise<Entry[]> {
  const format = guessFormat(content);
  if (format === "yaml" && content.length > MAX_YAML_CHARS) {
    throw new GymError("TOO_LARGE", "an import takes up to 128 KiB of YAML; save the file as JSON Lines");
  }
  const rows = await readRows(content, format);
  checkCount(rows.length);
  if (!rows.some((row) => row.kind === "row" && isAzrRow(row.fields))) {
    const first = rows[0]?.kind === "fault" ? ` (line ${rows[0].line}: ${rows[0].cause})` : "";
    throw new GymError(
      "INVALID_REQUEST",
      `the file has no row with a program${first}; write JSON Lines such as {"program": "def f(x): ...", "input": "1"}`,
    );
  }
  return rows.map((row) => {
    const named = row.kind === "row" ? programRow(row.fields) : row;
    const drafts =
      named.kind === "row" ? draftsFrom(rowFields, named.fields) : refuse("malformed", named.cause);
    return { index: row.line, drafts };
  });
}

function draftsFrom(schema: z.ZodType<TaskFields>, fields: JsonObject): Draft[] | Refused {
  try {
    return draftsOf(validate(schema, fields, "INVALID_REQUEST", "the task"));
  } catch (error) {
    return refuse("malformed", messageOf(error));
  }
}

function checkCount(count: number): void {
  if (count > MAX_ENTRIES) {
    throw new GymError(
      "TOO_LARGE",
      `one commit or import takes up to ${MAX_ENTRIES} tasks; send them in parts`,
    );
  }
}
