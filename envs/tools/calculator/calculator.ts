import { z } from "zod";
import type { Tool } from "../tool.js";
import { Refusal } from "./arithmetic.js";
import { formatValue } from "./format.js";
import { evaluate } from "./parser.js";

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
