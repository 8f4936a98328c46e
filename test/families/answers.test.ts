import { expect, test } from "vitest";
import { Random } from "../../envs/core/random.js";
import { grade } from "../../envs/index.js";
import { MATH_FAMILIES } from "../../envs/selfevo/families/math/index.js";
import { REASONING_FAMILIES } from "../../envs/selfevo/families/reasoning/index.js";
import { drawProblem } from "../../envs/selfevo/sources/draw.js";

const FAMILIES = [...MATH_FAMILIES, ...REASONING_FAMILIES].filter((family) => !family.check);

/** What `rewrite` makes of some problems' answers, each with its score. */
async function scores(name, rewrite, levels = [2, 10, 40]) {
  const family = FAMILIES.find((one) => one.name === name);
  const scored = [];
  for (const level of levels) {
    for (const seed of [0, 1, 2]) {
      const { question, expected, grader } = drawProblem(family, new Random(seed), "train", level);
      const answer = rewrite(expected, question);
      scored.push({
        answer,
        score: (await grade(grader ?? { type: "math" }, answer, { expected, row: { question } })).score,
      });
    }
  }
  return scored;
}

test.each(FAMILIES)(
  "in $name, an answer with one digit wrong is not paid, however long it is",
  async ({ name }) => {
    const nudged = (expected) => expected.replace(/\d(?=\D*$)/, (digit) => (Number(digit) + 1) % 10);
    expect((await scores(name, nudged)).filter(({ score }) => score > 0)).toEqual([]);
  },
);

test.each([
  ["arithmetic", (_, question) => question.slice(8, -1)],
  ["arithmetic", (_, question) => `${question.slice(8, -1)} + 0`],
  ["matrix_inverse", (_, question) => `1 \\cdot ${/\\begin.*\\end\{pmatrix\}/.exec(question)[0]}^{-1}`],
  ["inequality", (_, question) => `0 + ${/is (.*)\?/.exec(question)[1]}`],
  [
    "polynomial_remainder",
    (_, question) => question.replace(/.*when (.*) is divided by (.*)\?.*/, "($1) \\bmod ($2)"),
  ],
  ["power_tower", (_, question) => question.replace(/.*when (.*) is divided by (.*)\?/, "$1 \\bmod $2")],
])("in %s, the question lightly rewritten is not paid", async (name, rewrite) => {
  expect((await scores(name, rewrite, [1, 2, 10])).filter(({ score }) => score > 0)).toEqual([]);
});

test.each([
  ["state_tracking", (expected) => expected.replaceAll(" ", "")],
  ["state_tracking", (expected) => `(${expected})`],
  ["radicals", (expected) => `a = ${expected.replace(", ", ", b = ")}`],
  ["radicals", (expected) => expected.replace(/(\d+)\/(\d+)/g, "\\frac{$1}{$2}")],
  ["probability", (expected) => expected.replace(/(\d+)\/(\d+)/, "\\dfrac{$1}{$2}")],
  ["derivative", (expected) => `q(x) = ${expected}`],
  ["inequality", (expected) => `x \\in ${expected}`],
  ["matrix_inverse", (expected) => expected.replaceAll("pmatrix", "bmatrix")],
  [
    "linear_equations",
    (expected, question) => {
      const names = /values of (.*) in that/.exec(question)[1].split(", ");
      return expected.replace(/-?\d+/g, (value) => `${names.shift()} = ${value}`);
    },
  ],
])("in %s, the answer is paid in another usual form", async (name, rewrite) => {
  expect((await scores(name, rewrite)).filter(({ score }) => score < 1)).toEqual([]);
});
