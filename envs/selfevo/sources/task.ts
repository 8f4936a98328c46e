import { GymError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import { checkGrader, type Grader } from "../../graders/grader.js";
import type { Problem, TaskType } from "../family.js";
import type { Manifest } from "../manifest.js";
import type { CustomTask } from "../schemas.js";
import type { Task } from "../state.js";

export function taskOf(
  manifest: Manifest,
  problem: Problem,
  taskType: TaskType | undefined,
  row?: JsonObject,
): Task {
  const { question, expected, facts } = problem;
  const grader = graderOf(manifest, problem);
  const impliedType = grader.type === "numeric" ? "math" : grader.type === "tests" ? "coding" : "reasoning";
  return { question, taskType: taskType ?? impliedType, expected, grader, row, facts };
}

/** A task that a user wrote, refused at reset if no answer could be graded against it. */
export function checkedTask(manifest: Manifest, given: CustomTask & Problem): Task {
  const { row, facts: _facts, grader: _grader, key: _key, single_submission: _single, ...columns } = given;
  if (!given.grader && !given.expected?.trim()) {
    throw new GymError("INVALID_OPTIONS", 'task: give "expected", or a "grader"');
  }
  const task = taskOf(manifest, given, given.task_type, { ...row, ...columns });
  checkGrader(task.grader, task.expected);
  return task;
}

function graderOf(manifest: Manifest, problem: Problem): Grader {
  const { grader, tolerance } = problem;
  if (grader?.type === "numeric" && tolerance) return { ...grader, tolerance: grader.tolerance ?? tolerance };
  return grader ?? manifest.graderFor(problem);
}

/** Whether the grader looks for the expected value inside a longer text. */
export function searchesText(grader: Grader): grader is Extract<Grader, { type: "numeric" | "fuzzy" }> {
  return grader.type === "numeric" || grader.type === "fuzzy";
}
