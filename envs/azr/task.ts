import { z } from "zod";
import { answerText } from "../core/validate.js";

export const MODES = ["deduction", "abduction", "induction"] as const;
export type Mode = (typeof MODES)[number];

/** `input` is an argument list and `output` a literal, both as Python source. */
export type Triplet = {
  readonly mode: "deduction" | "abduction";
  readonly program: string;
  readonly input: string;
  readonly output: string;
};

export type InductionTask = {
  readonly mode: "induction";
  readonly program: string;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly message: string;
};

/** A task that has been run and found valid. */
export type Task = Triplet | InductionTask;

/** A task before it has been run. An output, where one is given, is only a claim. */
export type Draft = (Omit<Triplet, "output"> & { readonly output?: string }) | InductionDraft;
type InductionDraft = Omit<InductionTask, "outputs"> & { readonly outputs?: readonly string[] };

/** Bounds the runs that one induction task costs. */
export const MAX_INPUTS = 100;

/** A task as a caller writes it. */
export const taskFields = z.strictObject({
  mode: z.enum(MODES).optional().describe("Drawn from the modes that the fields fit when absent"),
  program: z.string().describe("Python source that defines `f`"),
  input: answerText.optional().describe("An argument list as Python source"),
  output: answerText.optional().describe("Checked against what the program gives"),
  inputs: z.array(answerText).min(1).max(MAX_INPUTS).optional().describe("Argument lists, for induction"),
  outputs: z
    .array(answerText)
    .max(MAX_INPUTS)
    .optional()
    .describe("For induction; checked against what the program gives"),
  message: z.string().optional().describe("The hint, for induction"),
});
export type TaskFields = z.infer<typeof taskFields>;

/** A task in a row of a file. Its other columns are dropped, and so are outputs, which files often cut. */
export const rowFields = z.object(taskFields.omit({ output: true, outputs: true }).shape);

/** The draft that the fields give in `mode`, if they have the inputs that it needs. */
export function draftOf(fields: TaskFields, mode: Mode): Draft | undefined {
  const { program, input, output, inputs, outputs, message = "" } = fields;
  if (mode === "induction") return inputs && { mode, program, inputs, outputs, message };
  return input === undefined ? undefined : { mode, program, input, output };
}

/** The draft in the mode that the fields name, or else one for each mode that they fit. */
export function draftsOf(fields: TaskFields): Draft[] {
  return (fields.mode ? [fields.mode] : MODES).flatMap((mode) => draftOf(fields, mode) ?? []);
}

export function inputsOf(draft: Draft): readonly string[] {
  return draft.mode === "induction" ? draft.inputs : [draft.input];
}

export function outputsOf(draft: Draft): readonly string[] | undefined {
  if (draft.mode === "induction") return draft.outputs;
  return draft.output === undefined ? undefined : [draft.output];
}

/** How many of an induction task's pairs the solver sees. */
export function shownCount(task: InductionTask): number {
  return Math.floor(task.inputs.length / 2);
}

export function charactersOf(draft: Draft): number {
  const message = draft.mode === "induction" ? draft.message : "";
  const parts = [draft.program, message, ...inputsOf(draft), ...(outputsOf(draft) ?? [])];
  return parts.reduce((sum, part) => sum + part.length, 0);
}
