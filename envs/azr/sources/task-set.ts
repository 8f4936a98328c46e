import { GymError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import type { Random } from "../../core/random.js";
import type { TaskSet, TaskSets } from "../../tasks/task-set.js";
import type { Parts } from "../parts.js";
import type { Options } from "../schemas.js";
import { type Mode, rowFields, type Task, type Triplet } from "../task.js";
import { type Refused, refuse, type Valid } from "../validator.js";
import { type Checks, checkFields } from "./inline.js";
import { DRAWS, type Drawn, invalidTask, type Source } from "./source.js";

type Row = { readonly index: number; readonly task: Task };

/** Rows of a file. Their outputs come from running them, since files often cut outputs. */
export function taskSetSource(
  { validator, taskSets }: Parts,
  checks: Checks,
  random: Random,
  options: Options & { task_set: string },
): Source {
  const name = options.task_set;

  async function check(row: JsonObject, mode: Mode | undefined): Promise<Valid | Refused> {
    const fields = rowFields.safeParse(row);
    if (!fields.success) return refuse("malformed", "a row needs a program, and an input or inputs, as text");
    const checked = await checkFields(checks, random, fields.data, mode);
    if (checked.kind === "refused") return checked;
    return validator.overLimit(checked.task, options.max_prompt_chars) ?? checked;
  }

  /** The row that `index` names, or else up to `count` valid rows drawn from the seed. */
  async function choose(set: TaskSet, mode: Mode | undefined, count: number): Promise<Row[]> {
    const draws = random.stream("rows");
    const limit = options.index === undefined ? Math.min(set.size, count + DRAWS) : 1;
    const tried = new Set<number>();
    const rows: Row[] = [];
    let fault: GymError | undefined;
    while (rows.length < count && tried.size < limit) {
      const index = options.index ?? draws.int(0, set.size - 1);
      if (tried.has(index)) continue;
      tried.add(index);
      const row = set.read(index)?.fields as JsonObject;
      const checked = await check(row, mode);
      if (checked.kind === "valid") rows.push({ index, task: checked.task });
      else fault = invalidTask(`row ${index} of task set "${name}"`, checked);
    }
    if (rows.length === 0 && fault) throw fault;
    return rows;
  }

  async function draw(mode: Mode | undefined, count: number): Promise<Drawn<Task[]> & { index?: number }> {
    const set = openSet(taskSets, name, options.index);
    const rows = await choose(set, mode, count);
    return { value: rows.map((row) => row.task), index: rows[0]?.index, digests: { task_set: set.digest } };
  }

  async function task(mode: Mode | undefined): Promise<Drawn<Task>> {
    const { value, index, digests } = await draw(mode, 1);
    return { value: value[0] as Task, settled: { index }, digests };
  }

  return {
    task,
    async references(mode) {
      const { value, digests } = await draw(mode, options.references);
      return { value: value as Triplet[], digests };
    },
    async program() {
      const drawn = await task(undefined);
      return { ...drawn, value: drawn.value.program };
    },
  };
}

function openSet(taskSets: TaskSets, name: string, index: number | undefined): TaskSet {
  const set = taskSets.get(name);
  if (set?.kind !== "azr") {
    const known = [...taskSets.values()].filter((item) => item.kind === "azr").map((item) => item.name);
    throw new GymError(
      "INVALID_OPTIONS",
      `there is no task set of programs named ${JSON.stringify(name.slice(0, 80))} ` +
        `(known: ${known.join(", ") || "none"}); start the server with --task-set NAME=FILE`,
    );
  }
  if ((index ?? 0) >= set.size) {
    throw new GymError("INVALID_OPTIONS", `index must be below ${set.size}, the rows in task set "${name}"`);
  }
  return set;
}
