// Releases that wrote no `task` into a record spread it over the observation, the options and `embedded`.

import { isJsonObject, type Json, type JsonObject } from "../core/json.js";
import { stripComments } from "./arguments.js";
import { NO_KIN } from "./buffers/kindred.js";
import { taskFields } from "./task.js";

type Stored = {
  readonly spec: { readonly options: JsonObject };
  readonly observation: JsonObject;
  readonly task?: JsonObject;
  readonly embedded?: JsonObject;
  readonly steps: readonly { readonly embedded?: JsonObject }[];
};

/**
 * Gives a record the `task` that it holds, so that it plays with no buffer or task set. A generated abduction or
 * induction task gets none, since its solver's record never held the hidden half.
 */
export function upgradeAzrRecord<Record extends Stored>(record: Record): Record {
  if (record.task) return record;
  const task = taskOf(record);
  // azr-v1 compared a proposal with its buffer by text alone, and neither release with other proposals.
  const steps = record.steps.map((step) => ({
    ...step,
    embedded: { relatives: NO_KIN, earlier: NO_KIN, ...step.embedded },
  }));
  return { ...record, ...(task && { task }), steps };
}

/** What was shown comes from the observation, which has the program as the screen left it. */
function taskOf(record: Stored): JsonObject | undefined {
  const { role, mode, program, input, output, references, message } = record.observation;
  if (role === "propose") return mode === "induction" ? { mode, program } : { mode, references };
  if (mode === "deduction") return { mode, program, input };
  const given = taskFields.safeParse(givenTo(record)).data;
  if (!given) return undefined;
  if (mode === "abduction")
    return { mode, program, input: given.input && stripComments(given.input), output };
  return { mode, program: given.program, inputs: given.inputs?.map(stripComments), message };
}

function givenTo({ spec, embedded }: Stored): Json | undefined {
  const rows = fieldOf(embedded?.task_set, "rows");
  const row = Array.isArray(rows) ? fieldOf(rows[0], "fields") : undefined;
  return spec.options.task ?? fieldOf(embedded?.buffer, "value") ?? row;
}

function fieldOf(value: Json | undefined, name: string): Json | undefined {
  return isJsonObject(value) ? value[name] : undefined;
}
