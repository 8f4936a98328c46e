import type { Json } from "../../../../envs/core/json.js";
import type { Play } from "../../agent.js";

/** A way to work on one kind of question. It knows no answer: every figure comes from the question or a tool. */
export type Method = {
  /** The wording that it can read. */
  readonly fits: Pick<RegExp, "test">;
  readonly needsPython?: boolean;
  /** Gives nothing when the tools do not lead to an answer. */
  solve(question: string): Play<string | undefined>;
};

export async function* useTool(tool: string, input: Json, reasoning: string): Play<string> {
  const { tool_output } = yield { action: { type: "use_tool", tool, input }, reasoning };
  return String(tool_output);
}

export const PYTHON = "python_code_executor";

export const NUMBER = /-?\d+(?:[./]\d+)?(?:e[+-]?\d+)?/;

export async function* calculate(expression: string, reasoning: string): Play<string | undefined> {
  return new RegExp(`^(?:≈ )?(${NUMBER.source})`).exec(
    yield* useTool("calculator", expression, reasoning),
  )?.[1];
}

/** `ints` fails on a decimal, and does not read it as two numbers. */
const PRELUDE = String.raw`import re
from fractions import Fraction
from functools import cache
from itertools import *

def ints(text): return [int(n) for n in re.findall(r"-?\d+(?:\.\d+)?", text)]
def rows(pattern): return [ints(row) for row in re.findall(pattern, q)]
def say(*values): print("Answer:", ", ".join(map(str, values)))`;

/** A method that is a Python program. It finds the question in `q`, and gives its answer to `say`. */
export function program(
  fits: Method["fits"],
  reasoning: string,
  body: string | ((question: string) => string),
): Method {
  return {
    fits,
    needsPython: true,
    async *solve(question) {
      const source = `${PRELUDE}\n\nq = ${JSON.stringify(question)}${typeof body === "string" ? body : body(question)}`;
      return /^Answer: (.+)/.exec(yield* useTool(PYTHON, source, reasoning))?.[1];
    },
  };
}
