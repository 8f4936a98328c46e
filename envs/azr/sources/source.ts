import { GymError } from "../../core/errors.js";
import type { Reference } from "../prompts.js";
import type { Options } from "../schemas.js";
import type { Mode, Task, Triplet } from "../task.js";
import type { Refused } from "../validator.js";

/** What a source drew, with the options that the draw settled and the digests that it rests on. */
export type Drawn<Value> = {
  readonly value: Value;
  readonly settled?: Partial<Options>;
  readonly digests?: Readonly<Record<string, string>>;
};

/** Where one episode's material comes from. An episode makes exactly one of these draws. */
export interface Source {
  /** A task to solve, in `mode` if that is given. */
  task(mode: Mode | undefined): Promise<Drawn<Task>>;
  /** Tasks for a proposer to differ from. */
  references(mode: Triplet["mode"]): Promise<Drawn<readonly Reference[]>>;
  /** A program for a proposer to write inputs for. */
  program(): Promise<Drawn<string>>;
}

/** How often a source draws again when a task is unfit, before it gives up. */
export const DRAWS = 32;

/** The caller's error for a task that it gave or named. `details.reason` is the stable reason. */
export function invalidTask(subject: string, { reason, message }: Refused): GymError {
  return new GymError("INVALID_OPTIONS", `${subject} is not valid (${reason}): ${message}`, {
    details: { reason },
  });
}
