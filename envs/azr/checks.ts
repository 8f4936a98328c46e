import type { Awaitable, Observation } from "../core/environment.js";
import { solverObservation } from "./prompts.js";
import type { Draft, Task } from "./task.js";
import type { Refused, Valid, Validator } from "./validator.js";

/** What a version asks of tasks and answers, and how it shows a task that has passed. */
export interface Checks {
  /** A program on its own, for a proposer to write inputs for. */
  program(source: string): Awaitable<{ readonly kind: "program"; readonly stripped: string } | Refused>;
  /** A caller's task. */
  task(draft: Draft): Promise<Valid | Refused>;
  /** A policy's task. `hash` is the one under which a buffer would hold the draft. */
  proposal(draft: Draft, maxChars: number): Promise<(Valid & { readonly hash: string }) | Refused>;
  /** A buffer's task, which may have been committed under looser rules. */
  stored(task: Task): Awaitable<Valid | Refused>;
  /** Whether an abduction answer has Python look for the arguments. */
  searches(program: string, input: string): Awaitable<boolean>;
  observe(task: Task): Observation;
}

/** Checks that only run a task, and analyse nothing. */
export function checksByRunning(validator: Validator): Checks {
  return {
    program: (source) => validator.program(source),
    task: (draft) => validator.task(draft),
    proposal: (draft, maxChars) => validator.proposal(draft, maxChars),
    stored: (task) => ({ kind: "valid", task }),
    searches: () => false,
    observe: (task) => solverObservation(task),
  };
}
