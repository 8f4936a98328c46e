import { type Draft, draftsOf, rowFields, type TaskFields, taskFields } from "../../envs/azr/task.js";
import { type Refused, refuse } from "../../envs/azr/validator.js";
import { GymError, messageOf } from "../../envs/core/errors.js";
import { isJsonObject, type JsonObject } from "../../envs/core/json.js";
import { validate } from "../../envs/core/validate.js";
import { azrRow } from "../../envs/task-sets/columns.js";
import type { Entry } from "./entries.js";

/** Bounds the work, and the list of refusals, that one call can cause. */
const MAX_ENTRIES = 200_000;

/** A commit's tasks, numbered from 0. */
export function entriesOfCommit(tasks: readonly JsonObject[]): Entry[] {
  checkCount(tasks.length);
  return tasks.map((task, index) => ({
    index,
    drafts: draftsFrom(() => validate(taskFields, task, "INVALID_REQUEST", "the task")),
  }));
}

/** The rows of a JSON Lines file, numbered by line. A line that cannot be read is refused alone. */
export function entriesOfFile(content: string): Entry[] {
  const entries: Entry[] = [];
  let objects = 0;
  function read(line: string): TaskFields {
    const row: unknown = JSON.parse(line);
    if (!isJsonObject(row)) throw new TypeError("the line is not a JSON object");
    objects++;
    const renamed = azrRow(row);
    if (renamed.kind === "fault") throw new TypeError(renamed.cause);
    return validate(rowFields, renamed.fields, "INVALID_REQUEST", "the row");
  }
  for (const [i, line] of content.split("\n").entries()) {
    if (line.trim() === "") continue;
    entries.push({ index: i + 1, drafts: draftsFrom(() => read(line.trim())) });
    checkCount(entries.length);
  }
  if (objects > 0) return entries;
  throw new GymError(
    "INVALID_REQUEST",
    "the file has no rows; import reads JSON Lines, one object on each line",
  );
}

function draftsFrom(read: () => TaskFields): Draft[] | Refused {
  try {
    return draftsOf(read());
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
