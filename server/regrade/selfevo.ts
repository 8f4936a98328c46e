// How a selfevo record's task is opened again, under other options, another grader or another version.

import type { JsonObject } from "../../envs/core/json.js";
import { validate } from "../../envs/core/validate.js";
import { checkGrader, graderSchema } from "../../envs/graders/grader.js";
import { BUILT_IN_FAMILIES } from "../../envs/selfevo/families/index.js";
import type { State, Task } from "../../envs/selfevo/state.js";
import type { Opening } from "../episodes/episode.js";
import { cannot, type Rules, type Subject, withoutDefaults } from "./same-task.js";

const NAME_THE_TASK = ["family", "level", "task_id", "task_set", "index", "task", "split", "test_share"];
/** The defaults of the other options follow these. */
const SETTLE_DEFAULTS = ["difficulty", "interface", "reward", "documents"];
const TAKE_TOLERANCE: readonly unknown[] = ["numeric", "math"];

export const SELFEVO_RULES: Rules = {
  // Feedback never changes the question, so a later answer is still an answer to it.
  showsTheSame: () => true,

  async reopen(subject, { options = {}, grader }) {
    const { record, from, to, reset } = subject;
    const fixed = NAME_THE_TASK.find((name) => name in options);
    if (fixed) throw cannot(`the option ${fixed} picks the task, which a regrade keeps; leave it out`);
    const recorded = Object.entries(record.spec.options);
    const kept = Object.fromEntries(
      recorded.filter(([name]) => NAME_THE_TASK.includes(name) || SETTLE_DEFAULTS.includes(name)),
    );
    const plain = await reset(from, kept);
    const chosen = withoutDefaults(record.spec.options, plain.spec.options);
    // Only the shaped reward has weights.
    const unweighted = options.reward === "outcome" ? { reward_weights: undefined } : {};
    const given = { ...chosen, ...kept, ...unweighted, ...options };
    const ownFamily = kept.level === undefined && BUILT_IN_FAMILIES.some(({ name }) => name === kept.family);
    const opening =
      ownFamily && to !== from ? await carriedOver(subject, plain, given) : await reset(to, given);
    const task = taskIn(opening);
    if (task.question !== record.observation.question) {
      throw cannot("its seed and options now give another question than the recorded one");
    }
    return grader ? withTask(opening, regraded(task, grader)) : opening;
  },
};

function taskIn({ state }: Opening): Task {
  return (state as State).task;
}

function withTask(opening: Opening, task: Task): Opening {
  return { ...opening, state: { ...(opening.state as State), task } };
}

/** Another version draws another problem from the seed, so it is handed this one as a custom task. */
async function carriedOver({ to, reset }: Subject, plain: Opening, given: JsonObject): Promise<Opening> {
  const original = taskIn(plain);
  const { question, expected, grader } = original;
  // A number is graded as the version grades numbers. Any other grader says what the task asks, such as an order.
  const grading =
    grader.type === "numeric"
      ? { expected: grader.expected ?? expected, output_type: "number", tolerance: grader.tolerance }
      : { expected, grader };
  const { family: _family, ...others } = given;
  const once = plain.spec.options.max_submissions === 1 ? { max_submissions: 1 } : {};
  const opening = await reset(to, { ...others, ...once, task: { question, ...grading } as JsonObject });
  const graded = taskIn(opening);
  return withTask(opening, { ...original, expected: graded.expected, grader: graded.grader });
}

/** The task's own expected answer, tests and tolerance stay, unless the new grader gives others. */
function regraded(task: Task, change: JsonObject): Task {
  const old = task.grader as JsonObject;
  const { type = old.type } = change;
  const bothTolerate = TAKE_TOLERANCE.includes(type) && TAKE_TOLERANCE.includes(old.type);
  const inherited = type === old.type ? old : bothTolerate ? { tolerance: old.tolerance } : {};
  const grader = validate(graderSchema, { ...inherited, ...change, type }, "INVALID_OPTIONS", "grader");
  const expected = typeof old.expected === "string" ? old.expected : task.expected;
  checkGrader(grader, expected, task.choices);
  return { ...task, expected, grader };
}
