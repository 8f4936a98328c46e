import { expect, test } from "vitest";
import { REASONING_FAMILIES } from "../../envs/selfevo/families/reasoning/index.js";
import { knightsAndKnaves } from "../../envs/selfevo/families/reasoning/knights-and-knaves.js";
import { describeFamilies } from "./harness.js";
import { REASONING_SOLVERS } from "./solvers/reasoning.js";

describeFamilies("reasoning", REASONING_FAMILIES, REASONING_SOLVERS);

test.each([
  ["Ann, Ben", true],
  ["ben and ann.", true],
  ["\\text{Ann},\\ \\text{Ben}", true],
  ["Ann", false],
  ["Ann, Ben, Kim", false],
  ["Ann, Ben, Ben", false],
  ["Ann or Ben", false],
  ["not Ann, Ben", false],
  ["", false],
])("a list of names is right only when it is the whole list and no more: %j", (answer, right) => {
  const problem = { question: "", expected: "Ann, Ben", hidden: ["Kim", "Ben", "Ann"] };
  expect(knightsAndKnaves.check(answer, problem) === true).toBe(right);
});
