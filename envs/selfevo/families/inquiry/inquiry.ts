// What inquiries share: the price of a query, the budget, and the check of an answer that has one value.

import type { z } from "zod";
import type { RegisteredTool } from "../../../tools/registry.js";
import type { ToolResult } from "../../../tools/tool.js";
import type { CheckedProblem, CheckResult, Problem } from "../../family.js";
import { ascending, readNumbers, unreadable } from "../list-answer.js";

const QUERY_COST = 10;
/** Pays for four Python calls, and for no further query. */
const SPARE_BUDGET = 6;
/** For the other tools, for replies that do not parse, and for the answer. */
const SPARE_STEPS = 20;

/** Below this level problems start from a few queries and grow by a few at a time. */
export const FULL_SIZE_FROM = 10;

/** `queries` must follow from the question alone, or the budget would tell of the secret. */
export function allowance(queries: number): Pick<Problem, "budget" | "max_steps" | "single_submission"> {
  return {
    budget: queries * QUERY_COST + SPARE_BUDGET,
    max_steps: queries + SPARE_STEPS,
    single_submission: true,
  };
}

/** A tool that answers from the problem's `hidden`. Whether it refuses may depend only on the question. */
export function queryTool<Input, Hidden>(tool: {
  readonly name: string;
  readonly description: string;
  readonly input: z.ZodType<Input>;
  answer(input: Input, hidden: Hidden): string | ToolResult;
}): RegisteredTool {
  const { name, description, input } = tool;
  return {
    name,
    description,
    input,
    cost: QUERY_COST,
    run(given, { hidden }) {
      const result = tool.answer(given as Input, hidden as Hidden);
      return typeof result === "string" ? { ok: true, output: result } : result;
    },
  };
}

export function refusal(output: string): ToolResult {
  return { ok: false, output, refused: true };
}

/** The fewest questions of yes or no that tell `count` cases apart. */
export function halvings(count: number): number {
  return 32 - Math.clz32(count - 1);
}

/** Checks a list of numbers against `expected`, which holds them with commas, rising if any order will do. */
export function checkNumbers(
  order: "in order" | "any order",
  noun: string,
): (answer: string, problem: CheckedProblem) => CheckResult {
  return (answer, { expected = "" }) => {
    const numbers = readNumbers(answer, noun);
    if (!numbers) return unreadable(expected.includes(",") ? "numbers separated by commas" : "a number");
    return (order === "in order" ? numbers : ascending(numbers)).join(", ") === expected;
  };
}
