import { z } from "zod";
import type { JsonObject } from "../../core/json.js";
import { validate } from "../../core/validate.js";
import { MAX_INPUTS, MODES, type Task } from "../task.js";
import { refuse, type Validator } from "../validator.js";
import { invalidTask, type Source } from "./source.js";

const SUBJECT = "the record's task";
const text = z.string();

/** The outputs are missing only in a task that was gathered from a record of an earlier release. */
const solverTask = z.discriminatedUnion("mode", [
  z.strictObject({
    mode: z.enum(MODES).exclude(["induction"]),
    program: text,
    input: text,
    output: text.optional(),
  }),
  z.strictObject({
    mode: z.literal("induction"),
    program: text,
    inputs: z.array(text).min(1).max(MAX_INPUTS),
    outputs: z.array(text).max(MAX_INPUTS).optional(),
    message: text,
  }),
]);
const referencesTask = z.strictObject({
  mode: text,
  references: z.array(z.strictObject({ program: text, input: text, output: text })),
});
const programTask = z.strictObject({ mode: text, program: text });

/** The task of a record, word for word. A solver's is run again, so that a false output confirms nothing. */
export function recordedSource(validator: Validator, recorded: JsonObject): Source {
  const read = <T>(schema: z.ZodType<T>): T => validate(schema, recorded, "INVALID_OPTIONS", SUBJECT);
  const checkMode = (mode: string): void => {
    if (recorded.mode !== mode) throw invalidTask(SUBJECT, refuse("malformed", `its mode is not ${mode}`));
  };
  return {
    async task(mode) {
      const draft = read(solverTask);
      checkMode(mode ?? draft.mode);
      const checked = await validator.task(draft);
      if (checked.kind === "refused") throw invalidTask(`on this server, ${SUBJECT}`, checked);
      return { value: { ...checked.task, ...draft } as Task };
    },
    async references(mode) {
      checkMode(mode);
      return { value: read(referencesTask).references };
    },
    async program() {
      checkMode("induction");
      return { value: read(programTask).program };
    },
  };
}
