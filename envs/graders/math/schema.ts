import { z } from "zod";
import { answerText } from "../../core/validate.js";

export const mathSchema = z.strictObject({
  type: z.literal("math"),
  expected: answerText.optional(),
  tolerance: z.number().nonnegative().optional(),
  relative_tolerance: z.number().nonnegative().optional(),
  ordered: z.boolean().optional().describe("Whether the order of a bare list counts"),
  form: z.enum(["finished", "any"]).optional().describe("`any` pays every equal value, simplified or not"),
});

export type MathGrader = z.output<typeof mathSchema>;
