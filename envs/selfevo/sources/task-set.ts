import { z } from "zod";
import type { Outside } from "../../core/environment.js";
import type { JsonObject } from "../../core/json.js";
import type { Random } from "../../core/random.js";
import { validate } from "../../core/validate.js";
import type { Reading } from "../../tasks/layouts/reader.js";
import { findTaskSet, type TaskSets } from "../../tasks/task-set.js";
import { DIFFICULTIES } from "../family.js";
import type { Manifest } from "../manifest.js";
import { type Options, taskSchema, withChoiceLetters } from "../schemas.js";
import { type Chosen, checkedTask, invalid } from "./task.js";

const rowOptionsSchema = z.object({
  task: z.preprocess(withChoiceLetters, z.object(taskSchema.shape)),
  difficulty: z.enum(DIFFICULTIES).optional(),
});

/** What a record keeps of a task set. */
type DrawnRow = { digest: string; index: number; options: JsonObject };

/** Finds an episode's task among the rows of the server's task sets. */
export class TaskSetSource {
  readonly #manifest: Manifest;
  readonly #taskSets: TaskSets;

  constructor(manifest: Manifest, taskSets: TaskSets) {
    this.#manifest = manifest;
    this.#taskSets = taskSets;
  }

  async choose(random: Random, name: string, options: Options, outside: Outside): Promise<Chosen> {
    const drawn = await outside.embed("task", () => this.#readRow(random, name, options));
    const { digest, index } = drawn;
    const own = validate(
      rowOptionsSchema,
      drawn.options,
      "INVALID_OPTIONS",
      `task set ${name}, index ${index}`,
    );
    return {
      task: checkedTask(this.#manifest, own.task),
      difficulty: options.difficulty ?? own.difficulty ?? "medium",
      // With a share, no split means every row. v1's default of `train` would say otherwise in the record.
      source: { task_set: name, index, ...(options.test_share && { split: options.split }) },
      taskSetDigest: digest,
    };
  }

  #readRow(random: Random, name: string, options: Options): DrawnRow {
    const set = findTaskSet(this.#taskSets, name);
    if (set.kind !== "selfevo")
      throw invalid(`task set ${name} holds programs, not questions; play it in azr`);
    let { index } = options;
    if (index === undefined) {
      const rows = set.select(options);
      index = rows.at(random.stream("index").int(0, rows.count - 1));
    } else set.check(index, options);
    return { digest: set.digest, index, options: (set.read(index) as Reading).options };
  }
}
