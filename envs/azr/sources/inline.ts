import type { Random } from "../../core/random.js";
import type { Screen } from "../analysis/screen.js";
import { draftOf, draftsOf, type Mode, type Task, type TaskFields } from "../task.js";
import { type Refused, refuse, type Valid, type Validator } from "../validator.js";
import { invalidTask, type Source } from "./source.js";

/** What a caller's task has to pass: the screen, or only the validator, which leaves its code as written. */
export type Checks = Screen | Validator;

/** Validates the task that the fields give in `mode`, or else in one of the modes that they fit. */
export async function checkFields(
  checks: Checks,
  random: Random,
  fields: TaskFields,
  mode: Mode | undefined,
): Promise<Valid | Refused> {
  const drafts = mode ? [] : draftsOf(fields);
  const draft = mode ? draftOf(fields, mode) : drafts[random.stream("mode").int(0, drafts.length - 1)];
  if (draft) return checks.task(draft);
  return refuse("malformed", "deduction and abduction need `input`, and induction needs `inputs`");
}

/** The caller's own task. A proposer gets it as the only reference, or as the program. */
export function inlineSource(checks: Checks, random: Random, fields: TaskFields): Source {
  async function task(mode: Mode | undefined): Promise<{ value: Task }> {
    const checked = await checkFields(checks, random, fields, mode);
    if (checked.kind === "refused") throw invalidTask("the task", checked);
    return { value: checked.task };
  }
  return {
    task,
    async references(mode) {
      const { value } = await task(mode);
      return { value: value.mode === "induction" ? [] : [value] };
    },
    async program() {
      const program = await checks.program(fields.program);
      if (program.kind === "refused") throw invalidTask("the task", program);
      return { value: program.stripped };
    },
  };
}
