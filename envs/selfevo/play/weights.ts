import { z } from "zod";

/** By default a retry costs at least the starting budget divided by this. */
const RETRIES_IN_BUDGET = 5;

export const DEFAULT_WEIGHTS = { accuracy: 1, improvement: 0.05, tool_cost: 0.3, efficiency: 0.1 };

type Weights = typeof DEFAULT_WEIGHTS;

const weight = (name: keyof Weights): z.ZodDefault<z.ZodNumber> =>
  z
    .number()
    .min(0, "a weight is a size, 0 or more; the part has its own sign")
    .max(1e6)
    .default(DEFAULT_WEIGHTS[name]);

export const weightsSchema = z
  .strictObject({
    accuracy: weight("accuracy"),
    improvement: weight("improvement"),
    tool_cost: weight("tool_cost"),
    efficiency: weight("efficiency"),
  })
  .refine((weights) => weights.improvement * RETRIES_IN_BUDGET <= weights.tool_cost * (1 + 1e-12), {
    error:
      "a retry could win more than it costs, so a wrong first answer would pay; " +
      `keep improvement at or below tool_cost / ${RETRIES_IN_BUDGET}`,
  });
