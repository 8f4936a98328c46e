import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { digest } from "../../envs/core/digest.js";
import { Random } from "../../envs/core/random.js";
import { BUILT_IN_FAMILIES } from "../../envs/selfevo/families/index.js";
import { DIFFICULTIES, TASK_TYPES } from "../../envs/selfevo/family.js";
import { drawProblem } from "../../envs/selfevo/sources/draw.js";
import { BUILT_IN_FACTS } from "../../envs/tools/search/facts.js";
import { selfevo, submit, useTool } from "./play.js";
import { PROGRAMS } from "./programs.js";
import { SOLVERS } from "./solvers.js";

const { reset } = selfevo();
const golden = JSON.parse(readFileSync(new URL("golden/seeds.json", import.meta.url), "utf8"));
/** `FAMILY_SEEDS=2000` checks more answers than `make test` has time for. */
const CHECKED = Number(process.env.FAMILY_SEEDS ?? 40);
const seeds = (count) => [...Array(count).keys()];
const splitAt = (seed) => (seed % 2 ? "test" : "train");

/** The problems of the first seeds, until 2,000 differ or 10,000 are drawn. */
function sample(family, split) {
  const [problems, keys] = [[], new Set()];
  while (problems.length < 10_000 && keys.size < 2000) {
    problems.push(drawProblem(family, new Random(problems.length), split));
    keys.add(problems.at(-1).key);
  }
  return { problems, keys };
}

/** Searches through the episode, so that the budget has to cover every look-up. */
function searcher(episode) {
  const found = new Map();
  return async (name, topic = "") => {
    if (!found.has(name)) {
      const { tool_output } = await episode.step(useTool("search_tool", `${name} ${topic}`));
      found.set(
        name,
        tool_output
          .split("\n")
          .filter((line) => line.startsWith(`${name}:`, 3))
          .map((line) => line.slice(3)),
      );
    }
    return found.get(name).join(" ");
  };
}

async function pinned(options) {
  const yielded = [];
  for (const seed of seeds(40)) {
    const { observation, state } = await reset({ split: splitAt(seed), ...options }, seed);
    const { expected, grader, facts } = state.task;
    yielded.push([observation, expected, grader, facts, state.options, state.toolSeed]);
  }
  return digest(yielded).slice(0, 16);
}

test("each difficulty has six families or more, covering every task type, with enough coding and search", () => {
  for (const difficulty of DIFFICULTIES) {
    const families = BUILT_IN_FAMILIES.filter((family) => family.difficulty === difficulty);
    expect(families.length).toBeGreaterThanOrEqual(6);
    expect(new Set(families.map((family) => family.task_type))).toEqual(new Set(TASK_TYPES));
  }
  expect(BUILT_IN_FAMILIES.filter((family) => family.task_type === "coding").length).toBeGreaterThanOrEqual(
    4,
  );
  expect(BUILT_IN_FAMILIES.filter((family) => family.needs_search).length).toBeGreaterThanOrEqual(3);
});

test.each(["text", "native_tools", "single_turn"])(
  "seeds draw what they always have with interface %s",
  async (mode) => {
    expect(await pinned({ interface: mode })).toBe(golden[mode]);
  },
);

test("the built-in facts are what they always have been", () => {
  expect(digest(BUILT_IN_FACTS).slice(0, 16)).toBe(golden.facts);
});

describe.each(BUILT_IN_FAMILIES)("$name", (family) => {
  const drawn = {};
  const of = (split) => {
    drawn[split] ??= sample(family, split);
    return drawn[split];
  };

  test("a second method, reading only the question, solves it within the budget", async () => {
    const solve = SOLVERS[family.name] ?? PROGRAMS[family.name];
    for (const seed of seeds(family.task_type === "coding" ? CHECKED / 4 : CHECKED)) {
      const episode = await reset({ family: family.name, split: splitAt(seed) }, seed);
      const { question } = episode.observation;
      const answer = String(await solve(question, searcher(episode)));
      if (family.task_type !== "coding") expect(answer, question).toBe(episode.state.task.expected);
      expect((await episode.step(`<answer>${answer}</answer>`)).score, `${question}\n${answer}`).toBe(1);
    }
  });

  test.each(["train", "test"])(
    "10,000 seeds of %s give 2,000 problems, and six guesses solve under 15 in 100",
    (split) => {
      const { problems, keys } = of(split);
      expect(keys.size).toBe(2000);
      // A program is right for one function, which is what a coding problem's key stands for.
      const counts = new Map();
      for (const { key, expected = key } of problems) counts.set(expected, (counts.get(expected) ?? 0) + 1);
      const commonest = [...counts.values()].sort((a, b) => b - a).slice(0, 6);
      expect(commonest.reduce((a, b) => a + b) / problems.length).toBeLessThan(0.15);
    },
  );

  test("train and test share no key and no question", () => {
    const trained = new Set(of("train").problems.flatMap(({ key, question }) => [key, question]));
    expect(
      of("test").problems.filter(({ key, question }) => trained.has(key) || trained.has(question)),
    ).toEqual([]);
  });

  test("problems differ in more than names and numbers", () => {
    const forms = of("train").problems.map(({ question }) => question.replace(/\d+|(?<=.)\b[A-Z]\w*/g, "#"));
    expect(new Set(forms).size).toBeGreaterThanOrEqual(4);
  });

  test("an answer that stands in the question or in a fact gets one submission", () => {
    const listed = of("train").problems.filter(({ question, expected, single_submission }) => {
      const words = question.split(/[^\w/]+/);
      return !single_submission && words.includes(expected);
    });
    expect(listed).toEqual([]);
    const lookedUp = of("train").problems.filter(({ key, expected, facts }) => facts && key === expected);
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
    const modes = family.needs_search ? ["text", "native_tools"] : ["text", "native_tools", "single_turn"];
    for (const seed of seeds(CHECKED / 4)) {
      for (const policy of policies) {
        const episode = await reset(
          { family: family.name, interface: modes[seed % modes.length], max_steps: 6 },
          seed,
        );
        while (!episode.done) await episode.step(policy(episode.observation));
        expect(episode.score, `${policy} on seed ${seed}`).toBe(0);
      }
    }
  });

  test("its state is small", async () => {
    for (const seed of seeds(20)) {
      expect(JSON.stringify((await reset({ family: family.name }, seed)).state).length).toBeLessThan(2500);
    }
  });

  test("its seeds yield what they always have", async () => {
    expect(await pinned({ family: family.name })).toBe(golden[family.name]);
  });
});

test("one sum in any order of its terms has one split", () => {
  const arithmetic = BUILT_IN_FAMILIES.find((family) => family.name === "arithmetic");
  const sums = (split) =>
    seeds(3000).map((seed) =>
      drawProblem(arithmetic, new Random(seed), split).question.match(/\d+/g).sort().join(),
    );
  const trained = new Set(sums("train"));
  expect(sums("test").filter((terms) => trained.has(terms))).toEqual([]);
});

test.each(Object.keys(PROGRAMS))(
  "in %s, a constant or the argument itself stays below partial credit",
  async (family) => {
    for (const seed of seeds(4)) {
      const episode = await reset({ family }, seed);
      for (const value of ["x", "0", "[]", "None", "''"])
        await episode.step(submit(`def f(x):\n    return ${value}`));
      expect(episode.score).toBeLessThan(0.25);
    }
  },
);
