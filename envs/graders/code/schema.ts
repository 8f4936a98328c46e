import { z } from "zod";
import { answerText } from "../../core/validate.js";

export const entry = z.string().regex(/^[A-Za-z_]\w{0,99}$/, "expected the name of a function");

const tests = z.strictObject({
  type: z.literal("tests"),
  entry: entry.optional(),
  cases: z
    .array(z.strictObject({ input: answerText, output: answerText }))
    .min(1)
    .max(1000),
});

export const CODE_SCHEMAS = [tests] as const;

export type TestsGrader = z.output<typeof tests>;
export type CodeGrader = z.output<(typeof CODE_SCHEMAS)[number]>;
