import { afterAll, beforeAll, expect, test } from "vitest";
import { generateProgram } from "../../envs/azr/generator/program.js";
import { DIFFICULTIES } from "../../envs/azr/schemas.js";
import { MODES } from "../../envs/azr/task.js";
import { digest } from "../../envs/core/digest.js";
import { Random } from "../../envs/core/random.js";
import { type Azr, openAzr } from "./gym.js";

let azr: Azr;
beforeAll(async () => {
  azr = await openAzr();
});
afterAll(() => azr.close());

const seeds = (count: number) => [...Array(count).keys()];

test.each(DIFFICULTIES)(
  "%s has 9,000 programs in 10,000 seeds for each split, and the splits share none",
  (level) => {
    const [train = [], held = []] = (["train", "test"] as const).map((split) =>
      seeds(10_000).map((seed) => generateProgram(new Random(seed), level, split).program),
    );
    expect(new Set(train).size).toBeGreaterThan(9000);
    expect(new Set(held).size).toBeGreaterThan(9000);
    const trained = new Set(train);
    expect(held.filter((program) => trained.has(program))).toEqual([]);
  },
);

test("generated programs meet the rules for proposals, with outputs that depend on the input", async () => {
  const tasks = DIFFICULTIES.flatMap((level) =>
    seeds(60).map((seed) => {
      const { program, inputs } = generateProgram(new Random(seed), level, "train");
      return { program, input: inputs(1)[0] };
    }),
  );
  await azr.client.call("create_buffer", { buffer: "generated" });
  const commit = await azr.client.call("commit", { buffer: "generated", parent_version: 0, tasks });
  expect(commit.refused).toEqual([]);
  for (const seed of seeds(12)) {
    const { pairs } = (await azr.reset({ mode: "induction" }, seed)).observation;
    expect(new Set((pairs as { output: string }[]).map((pair) => pair.output)).size).toBeGreaterThan(1);
  }
});

test("one seed gives one task in deduction and abduction, whose halves answer each other", async () => {
  for (const seed of seeds(12)) {
    const deduction = await azr.reset({ mode: "deduction" }, seed);
    const abduction = await azr.reset({ mode: "abduction" }, seed);
    const [input, output] = [deduction.observation.input, abduction.observation.output];
    expect((await deduction.step({ type: "solve", answer: output })).reward).toBe(1);
    expect((await abduction.step({ type: "solve", answer: input })).reward).toBe(1);
  }
});

// A change to these digests is a change to what a seed yields, and so needs a new version of the environment.
test.each([
  ["easy", "c24dd57c81c028bc"],
  ["medium", "7d856119b799617b"],
  ["hard", "c1141d271a81250e"],
] as const)("azr-v1 yields the same %s tasks as when it was released", async (difficulty, golden) => {
  const programs = seeds(500).map((seed) => {
    const { program, hint, inputs } = generateProgram(
      new Random(seed),
      difficulty,
      seed % 2 ? "test" : "train",
    );
    return [program, hint, inputs(2)];
  });
  const observations = [];
  for (const mode of MODES) {
    for (const seed of seeds(4)) observations.push((await azr.reset({ mode, difficulty }, seed)).observation);
    const { prompt, ...fields } = (await azr.reset({ role: "propose", mode, difficulty })).observation;
    // The allowed modules are a setting of the server, not a result of the seed.
    observations.push({ ...fields, prompt: prompt.replace(/import only: .*/, "") });
  }
  expect(digest([programs, observations]).slice(0, 16)).toBe(golden);
});
