import { z } from "zod";
import type { Outside } from "../../core/environment.js";
import type { JsonObject } from "../../core/json.js";
import type { Random } from "../../core/random.js";
import { validate } from "../../core/validate.js";
import { optionsOfFields } from "../../tasks/layouts/questions.js";
import { V1_FILE } from "../../tasks/layouts/rules.js";
import type { TaskSets } from "../../tasks/task-set.js";
import { DIFFICULTIES } from "../family.js";
import type { Manifest } from "../manifest.js";
import { type Options, taskSchema, withChoiceLetters } from "../schemas.js";
import { type Chosen, checkedTask, invalid } from "./task.js";

const rowOptionsSchema = z.object({
  task: z.preprocess(withChoiceLetters, z.object(taskSchema.shape)),
  difficulty: z.enum(DIFFICULTIES).optional(),
});

/** What a record keeps of a task set: the row itself under v1's rules for files, and else its options. */
type DrawnRow = { digest: string; index: number } & ({ row: JsonObject } | { options: JsonObject });

/** Finds an episode's task among the rows of the server's task sets. */
export class TaskSetSource {
  readonly #manifest: Manifest;
  readonly #taskSets: TaskSets;

  constructor(manifest: Manifest, taskSets: TaskSets) {
    this.#manifest = manifest;
    this.#taskSets = taskSets;
  }

  async choose(random: Random, name: string, options: Options, outside: Outside): Promise<Chosen> {
    const drawn = await outside.embed("task", () => this.#readRow(random, name, options.index));
    const { digest, index } = drawn;
    const given = "options" in drawn ? drawn.options : optionsOfFields(drawn.row);
    const own = validate(rowOptionsSchema, given, "INVALID_OPTIONS", `task set ${name}, index ${index}`);
    return {
      task: checkedTask(this.#manifest, own.task),
      difficulty: options.difficulty ?? own.difficulty ?? "medium",
      source: { task_set: name, index },
      taskSetDigest: digest,
    };
  }

  #readRow(random: Random, name: string, given?: number): DrawnRow {
    const set = this.#taskSets.get(name);
    if (!set) {
      const known = [...this.#taskSets.keys()].join(", ") || "none";
      const fix = "load it with --task-set NAME=FILE";
      throw invalid(`unknown task set ${JSON.stringify(name.slice(0, 80))} (known: ${known}); ${fix}`);
    }
    if (set.kind !== "selfevo")
      throw invalid(`task set ${name} holds programs, not questions; play it in azr`);
    const index = given ?? random.stream("index").int(0, set.rows.length - 1);
    const reading = set.read(index, this.#manifest.rows);
    if (!reading)
      throw invalid(`index ${index} is past the end: task set ${name} has ${set.rows.length} rows, from 0`);
    const { fields, options, rules } = reading;
    return { digest: set.digest, index, ...(rules === V1_FILE ? { row: fields } : { options }) };
  }
}
