// What holds of all built-in families. test/families has each one's second solver, shortcuts and pinned seeds.

import { describe, expect, test } from "vitest";
import { digest } from "../../envs/core/digest.js";
import { canonicalJson } from "../../envs/core/json.js";
import { Random } from "../../envs/core/random.js";
import { BUILT_IN_FAMILIES } from "../../envs/selfevo/families/index.js";
import { TASK_TYPES } from "../../envs/selfevo/family.js";
import { drawProblem } from "../../envs/selfevo/sources/draw.js";
import { BUILT_IN_FACTS } from "../../envs/tools/search/facts.js";
import { selfevo, submit } from "./play.js";

const { reset } = selfevo();
const seeds = (count) => [...Array(count).keys()];
const CODING = BUILT_IN_FAMILIES.filter((family) => family.task_type === "coding");

test("the families cover every task type, with enough coding and search", () => {
  expect(new Set(BUILT_IN_FAMILIES.map((family) => family.task_type))).toEqual(new Set(TASK_TYPES));
  expect(CODING.length).toBeGreaterThanOrEqual(4);
  expect(BUILT_IN_FAMILIES.filter((family) => family.needs_search).length).toBeGreaterThanOrEqual(3);
});

test("the built-in facts are what they always have been", () => {
  expect(digest(BUILT_IN_FACTS).slice(0, 16)).toBe("dcb2137421b75105");
});

describe.each(BUILT_IN_FAMILIES)("$name", (family) => {
  test("an answer that stands in a fact gets one submission, and most seeds give a new problem", () => {
    const problems = seeds(60).map((seed) => drawProblem(family, new Random(seed), "train", 8));
    expect(new Set(problems.map(({ key, question }) => canonicalJson(key ?? question))).size).toBeGreaterThan(
      30,
    );
    const lookedUp = problems.filter(({ expected, facts }) =>
      facts?.some(({ text }) => text.split(/\W+/).includes(expected)),
    );
    expect(lookedUp.filter((problem) => !problem.single_submission)).toEqual([]);
  });

  test("empty and echoing policies solve nothing", async () => {
    const policies = [
      () => "",
      () => submit(""),
      ({ prompt }) => prompt,
      ({ prompt }) => submit(prompt),
      ({ prompt, question = prompt }) => submit(question),
      ({ prompt, question = prompt }) => `<answer>${question}</answer>`,
    ];
    const modes = ["text", "native_tools", ...(family.needs_search || family.tools ? [] : ["single_turn"])];
    for (const [seed, mode] of modes.entries()) {
      for (const policy of policies) {
        const episode = await reset(
          { family: family.name, level: seed, interface: mode, max_steps: 3 },
          seed,
        );
        while (!episode.done) await episode.step(policy(episode.observation));
        expect(episode.score, `${policy} on seed ${seed}`).toBe(0);
      }
    }
  });

  test("its state holds little besides the problem", async () => {
    for (const seed of seeds(10)) {
      const { state } = await reset({ family: family.name, difficulty: "easy" }, seed);
      const { question, expected, grader, facts, hidden } = state.task;
      const problem = JSON.stringify([question, expected, grader, facts, hidden]);
      expect(JSON.stringify(state).length - problem.length).toBeLessThan(1000);
    }
  });
});

test("one sum in any order of its terms has one split", () => {
  const arithmetic = BUILT_IN_FAMILIES.find((family) => family.name === "arithmetic");
  const sums = (split) =>
    seeds(3000).map((seed) =>
      drawProblem(arithmetic, new Random(seed), split, 0).question.match(/\d+/g).sort().join(),
    );
  const trained = new Set(sums("train"));
  expect(sums("test").filter((terms) => trained.has(terms))).toEqual([]);
});

test.each(CODING)(
  "in $name, a constant or the argument itself stays below partial credit",
  async ({ name }) => {
    for (const seed of seeds(2)) {
      for (const value of ["x", "0", "[]", "None", "''"]) {
        const episode = await reset({ family: name, partial_credit: true }, seed);
        await episode.step(submit(`def f(x, *others):\n    return ${value}`));
        expect(episode.score).toBeLessThan(0.25);
      }
    }
  },
);
