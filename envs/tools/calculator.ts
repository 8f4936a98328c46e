import { z } from "zod";
import { Refusal } from "./calculator-arithmetic.js";
import { formatValue } from "./calculator-format.js";
import { evaluate } from "./calculator-parser.js";
import type { Tool } from "./tool.js";

export const calculator: Tool<{ expression: string }> = {
  name: "calculator",
  description:
    "Exact arithmetic on one expression: + - * / // % ^ ! and functions such as sqrt, round, gcd, comb, log.",
  cost: 0.5,
  input: z.strictObject({ expression: z.string().describe("For example (2^70 + 1) / 3") }),
  run({ expression }) {
    try {
      return { ok: true, output: formatValue(evaluate(expression)) };
    } catch (error) {
      if (error instanceof Refusal) return { ok: false, output: `Error: ${error.message}` };
      throw error;
    }
  },
};
