import { z } from "zod";
import { answerText } from "../../core/validate.js";

export const entry = z.string().regex(/^[A-Za-z_]\w{0,99}$/, "expected the name of a function");

const cases = z
  .array(z.strictObject({ input: answerText, output: answerText }))
  .min(1)
  .max(100_000);
/** Code that the task gives: imports, helpers and the start of the function. */
const starter = z.string().optional();
/** How far a number may be from an expected float, in itself or as a share of that float. */
const tolerance = z.number().nonnegative().optional();
/** For one case, or for one call that an assertion makes. */
const cpu_seconds = z.number().positive().max(600).optional();

const tests = z.strictObject({
  type: z.literal("tests"),
  entry: entry.optional(),
  cases,
  /** Set when each `input` is a JSON array of arguments and each `output` is JSON, both as text. */
  json: z.boolean().optional(),
  starter,
  tolerance,
  cpu_seconds,
});

const asserts = z.strictObject({
  type: z.literal("asserts"),
  code: z.string().min(1),
  entry: entry.optional(),
  starter,
  /** Set when a result may depend on earlier calls, or on `random`. */
  stateful: z.boolean().optional(),
  cpu_seconds,
});

const stdio = z.strictObject({ type: z.literal("stdio"), cases, tolerance, cpu_seconds });

export const CODE_SCHEMAS = [tests, asserts, stdio] as const;

export type TestsGrader = z.output<typeof tests>;
export type AssertsGrader = z.output<typeof asserts>;
export type StdioGrader = z.output<typeof stdio>;
export type CodeGrader = z.output<(typeof CODE_SCHEMAS)[number]>;
