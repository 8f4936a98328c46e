import { z } from "zod";
import { type ErrorCode, GymError } from "./errors.js";

/** An answer or an expected value: a string, or a JSON number that has kept all its digits. */
export const answerText = z.union(
  [
    z.string(),
    z
      .number()
      .refine((value) => Math.abs(value) <= Number.MAX_SAFE_INTEGER, {
        error: "a JSON number this large has lost digits; send it as a string",
      })
      .transform(String),
  ],
  { error: "expected a string, or a number below 2^53 (send a larger one as a string, to keep its digits)" },
);

export const textActionSchema = z.strictObject({ text: z.string(), finish_reason: z.string().optional() });

const COMPILED = new WeakMap<z.ZodType, z.ZodType>();

/** A compiled schema accepts and refuses the same values, several times as fast. */
function compiled<T>(schema: z.ZodType<T>): z.ZodType<T> {
  let quick = COMPILED.get(schema);
  if (!quick) {
    quick = z.compile(schema);
    COMPILED.set(schema, quick);
  }
  return quick as z.ZodType<T>;
}

/** Parses `value`, or throws a `GymError` that names each bad field and what `subject` accepts. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, code: ErrorCode, subject: string): T {
  const result = compiled(schema).safeParse(value);
  if (result.success) return result.data;
  const causes = result.error.issues.slice(0, 5).map((issue) => explain(issue, schema));
  throw new GymError(code, `${subject}: ${causes.join("; ")}`.slice(0, 2000));
}

function explain(issue: z.core.$ZodIssue, schema: z.ZodType): string {
  const place = issue.path.length > 0 ? `${issue.path.join(".")}: ` : "";
  if (issue.code !== "unrecognized_keys") return place + issue.message;
  const unknown = issue.keys.slice(0, 5).map((key) => JSON.stringify(key.slice(0, 80)));
  const known =
    !place && schema instanceof z.ZodObject ? ` (known: ${Object.keys(schema.shape).join(", ")})` : "";
  return `${place}unknown name ${unknown.join(", ")}${known}`;
}
