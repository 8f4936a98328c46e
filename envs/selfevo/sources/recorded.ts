import { z } from "zod";
import type { Awaitable } from "../../core/environment.js";
import { GymError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import type { Random } from "../../core/random.js";
import { validate } from "../../core/validate.js";
import { checkGrader, graderSchema } from "../../graders/grader.js";
import { DIFFICULTIES, TASK_TYPES } from "../family.js";
import { type Options, problemFields, taskSchema } from "../schemas.js";
import type { Task } from "../state.js";
import { type FamilySource, familyOptions, misfit } from "./generated.js";
import { type Chosen, invalid } from "./task.js";

const recordedSchema: z.ZodType<Task> = taskSchema.omit({ output_type: true, tolerance: true }).extend({
  ...problemFields,
  task_type: z.enum(TASK_TYPES),
  difficulty: z.enum(DIFFICULTIES),
  grader: graderSchema,
  told: z.string().optional(),
  asks_for_mark: z.boolean().optional(),
  family: z.string().max(64).optional(),
  level: z.int().nonnegative().optional(),
  needs_family: z.boolean().optional(),
  set_digest: z.string().optional(),
});

/** The options that say where a task which no family made came from. They are kept, and not followed. */
const PLACES = ["task", "task_id", "task_set", "index"] as const;

/** Takes an episode's task from a record. A record is a caller's data, so it is checked like any other. */
export function chooseRecorded(
  recorded: JsonObject,
  families: FamilySource,
  random: Random,
  options: Options,
  canSearch: boolean,
): Awaitable<Chosen> {
  const task = validate(recordedSchema, recorded, "INVALID_OPTIONS", "the record's task");
  checkGrader(task.grader, task.expected, task.choices);
  if (task.family === undefined) {
    const given = PLACES.filter((name) => options[name] !== undefined);
    return { task, source: Object.fromEntries(given.map((name) => [name, options[name]])) };
  }

  const family = families.of(task);
  if (!family && task.needs_family) {
    throw invalid(`the task needs the tools or the checker of family ${task.family}; load it on this server`);
  }
  const fault = family && misfit(family, { interface: options.interface }, canSearch);
  if (fault) throw invalid(`family ${task.family} ${fault}`);
  const source = familyOptions(task, options.split ?? "train");
  if (!family?.private_hidden) return { task, source };
  if (!task.needs_family) return { task: { ...task, hidden: undefined }, source };
  return withDrawnHidden({ task, source }, families.choose(random, { ...options, ...source }, canSearch));
}

async function withDrawnHidden({ task, source }: Chosen, drawn: Awaitable<Chosen>): Promise<Chosen> {
  const { question, expected, hidden } = (await drawn).task;
  if (question !== task.question || expected !== task.expected) {
    const cause = `family ${task.family} now draws another problem from this seed`;
    throw new GymError("SPEC_MISMATCH", `${cause}; load the family as it was when the record was made`);
  }
  return { task: { ...task, hidden }, source };
}
