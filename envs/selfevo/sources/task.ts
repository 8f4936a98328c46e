import { GymError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import { isCodeGrader } from "../../graders/code/index.js";
import { checkGrader, type Grader } from "../../graders/grader.js";
import { shownQuestion } from "../../graders/instructions.js";
import type { Difficulty, Problem, TaskType } from "../family.js";
import type { Manifest } from "../manifest.js";
import type { CustomTask, Options } from "../schemas.js";
import type { Task } from "../state.js";

/** A task, with the choices that led to it. */
export type Chosen = Pick<Problem, "single_submission" | "budget" | "max_steps"> & {
  readonly task: Task;
  readonly difficulty: Difficulty;
  /** The options that name this very task, with every drawn choice filled in. */
  readonly source: Partial<Options>;
  readonly taskSetDigest?: string;
};

type Given = Problem & Pick<CustomTask, "messages" | "task_type" | "row">;

const CHOICE: Grader = { type: "choice" };

export function taskOf(manifest: Manifest, given: Given, taskType?: TaskType, row?: JsonObject): Task {
  const { messages, expected, choices, facts, hidden } = given;
  const grader = graderOf(manifest, given);
  const question = shownQuestion(given.question, grader, choices);
  return {
    question,
    messages,
    taskType: taskType ?? typeOf(grader),
    expected,
    choices,
    grader,
    row,
    facts,
    hidden,
  };
}

/** A task that a user wrote, refused at reset if no answer could be graded against it. */
export function checkedTask(manifest: Manifest, given: Given): Task {
  const { row, question, expected, choices, task_type, output_type, tolerance } = given;
  if (!given.grader && !expected?.trim()) throw invalid('task: give "expected", or a "grader"');
  const own = Object.entries({ question, expected, choices, task_type, output_type, tolerance });
  const columns = Object.fromEntries(own.filter(([, value]) => value !== undefined));
  const task = taskOf(manifest, given, task_type, { ...row, ...columns });
  checkGrader(task.grader, expected, choices);
  return task;
}

function graderOf(manifest: Manifest, problem: Problem): Grader {
  const { grader, tolerance } = problem;
  if ((grader?.type === "numeric" || grader?.type === "math") && tolerance) {
    return { ...grader, tolerance: grader.tolerance ?? tolerance };
  }
  return grader ?? (problem.choices ? CHOICE : manifest.graderFor(problem));
}

function typeOf(grader: Grader): TaskType {
  if (grader.type === "numeric" || grader.type === "math") return "math";
  return isCodeGrader(grader) ? "coding" : "reasoning";
}

/** The difficulty of what has only one, which the options may repeat but not contradict. */
export function agreed(own: Difficulty, { difficulty = own }: Options, subject: string): Difficulty {
  if (difficulty === own) return own;
  throw invalid(
    `${subject} is ${own}, not ${difficulty}; leave difficulty out, and set budget if you want another`,
  );
}

export function invalid(message: string): GymError {
  return new GymError("INVALID_OPTIONS", message);
}
