import { describe, expect, test } from "vitest";
import { Random } from "../../envs/core/random.js";
import { INQUIRY_FAMILIES } from "../../envs/selfevo/families/inquiry/index.js";
import { drawProblem } from "../../envs/selfevo/sources/draw.js";
import { pythonExecutor } from "../../envs/tools/executors/python.js";
import { argumentNames, runTool } from "../../envs/tools/tool-call.js";
import { describeFamilies } from "./harness.js";
import { INQUIRY_SOLVERS } from "./solvers/inquiry.js";

describeFamilies("inquiry", INQUIRY_FAMILIES, INQUIRY_SOLVERS);

const BAD_VALUES = [
  -1,
  1e15,
  1.5,
  null,
  "1-99999999999999999999",
  "3-1",
  "1, 1",
  "x",
  "1 ".repeat(100_000),
  [[1]],
];

describe.each(INQUIRY_FAMILIES)("the inquiry $name", (family) => {
  const [tool] = family.tools;
  const drawn = (level, count) =>
    Array.from({ length: count }, (_, seed) => drawProblem(family, new Random(seed), "train", level));

  test("refuses bad and huge arguments", async () => {
    const [{ hidden }] = drawn(10, 1);
    for (const value of BAD_VALUES) {
      const input = Object.fromEntries(argumentNames(tool).map((name) => [name, value]));
      const { ok, output } = await runTool([tool], tool.name, input, { hidden });
      expect([ok, output.length < 400], output).toEqual([false, true]);
    }
  });

  test("has one submission, and money for four Python calls that buys no further query", () => {
    for (const { budget, max_steps, single_submission } of drawn(10, 5)) {
      expect(budget % tool.cost).toBe(4 * pythonExecutor.cost);
      expect(max_steps).toBeGreaterThan(budget / tool.cost + 4);
      expect(single_submission).toBe(true);
    }
  });

  test("has a budget that tells nothing beyond the question", () => {
    const budgets = new Map();
    for (const { question, budget } of [...drawn(0, 60), ...drawn(3, 60)]) {
      expect(budget).toBe(budgets.get(question) ?? budget);
      budgets.set(question, budget);
    }
  });

  test("needs a few queries at level 0, and at most twice as many as at the level before", () => {
    const queries = Array.from({ length: 13 }, (_, level) => {
      const counts = drawn(level, 12).map(({ budget }) => Math.floor(budget / tool.cost));
      return counts.reduce((a, b) => a + b) / counts.length;
    });
    expect(queries[0]).toBeLessThan(5);
    expect(
      queries.slice(1).filter((count, below) => count > 2 * queries[below]),
      String(queries),
    ).toEqual([]);
  });

  test("pays no one answer more than half the time at level 0", () => {
    const answers = drawn(0, 100).map(({ expected }) => expected);
    expect(
      Math.max(...answers.map((answer) => answers.filter((other) => other === answer).length)),
    ).toBeLessThan(50);
  });

  test("pays no hedge between answers", () => {
    const [problem, other] = drawn(2, 2);
    for (const joint of [", ", " or ", "; "]) {
      const verdict = family.check(problem.expected + joint + other.expected, problem);
      expect(Number(verdict.score ?? verdict)).toBe(0);
    }
  });
});
