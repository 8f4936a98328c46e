import { GymError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import { checkGrader, type Grader } from "../../graders/grader.js";
import { isNumber } from "../../graders/prose/numeric.js";
import type { Problem, TaskType } from "../family.js";
import type { CustomTask } from "../schemas.js";
import type { Task } from "../state.js";

const EXACT: Grader = { type: "numeric" };
const FUZZY: Grader = { type: "fuzzy" };

export function taskOf(problem: Problem, taskType: TaskType | undefined, row?: JsonObject): Task {
  const { question, expected, facts } = problem;
  const grader = graderOf(problem);
  const impliedType = grader.type === "numeric" ? "math" : grader.type === "tests" ? "coding" : "reasoning";
  return { question, taskType: taskType ?? impliedType, expected, grader, row, facts };
}

/** A task that a user wrote, refused at reset if no answer could be graded against it. */
export function checkedTask(given: CustomTask & Problem): Task {
  const { row, facts: _facts, grader: _grader, key: _key, single_submission: _single, ...columns } = given;
  if (!given.grader && !given.expected?.trim()) {
    throw new GymError("INVALID_OPTIONS", 'task: give "expected", or a "grader"');
  }
  const task = taskOf(given, given.task_type, { ...row, ...columns });
  checkGrader(task.grader, task.expected);
  return task;
}

function graderOf({ grader, expected = "", output_type, tolerance }: Problem): Grader {
  if (grader?.type === "numeric" && tolerance) return { ...grader, tolerance: grader.tolerance ?? tolerance };
  if (grader) return grader;
  if (output_type === "string") return FUZZY;
  if (tolerance) return { type: "numeric", tolerance };
  return output_type === "number" || isNumber(expected) ? EXACT : FUZZY;
}

/** Whether the grader looks for the expected value inside a longer text. */
export function searchesText(grader: Grader): grader is Extract<Grader, { type: "numeric" | "fuzzy" }> {
  return grader.type === "numeric" || grader.type === "fuzzy";
}
