import { z } from "zod";
import { answerText } from "../../core/validate.js";
import { placeFields } from "../answers/schema.js";

export const mathSchema = z.strictObject({
  type: z.literal("math"),
  expected: answerText.optional().describe("The right answer; by default the task's"),
  tolerance: z.number().nonnegative().optional().describe("How far each number may be from the expected one"),
  relative_tolerance: z
    .number()
    .nonnegative()
    .optional()
    .describe("The same, as a share of it; either is enough"),
  ordered: z.boolean().optional().describe("Whether the order of a bare list counts"),
  form: z.enum(["finished", "any"]).optional().describe("`any` pays every equal value, simplified or not"),
  ...placeFields,
});

export type MathGrader = z.output<typeof mathSchema>;
