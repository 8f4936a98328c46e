import { afterAll, beforeAll, expect, test } from "vitest";
import { growSteps, growTask, STAGES } from "../../envs/azr/levels/grow.js";
import { indented, runTrial } from "../../envs/azr/levels/trial.js";
import { type InductionTask, MODES } from "../../envs/azr/task.js";
import { digest } from "../../envs/core/digest.js";
import { Random } from "../../envs/core/random.js";
import type { Sandbox } from "../../envs/sandbox/sandbox.js";
import { startSandbox } from "../../envs/sandbox/start.js";
import { type Azr, openAzr } from "./gym.js";

let azr: Azr;
let sandbox: Sandbox;
beforeAll(async () => {
  [azr, sandbox] = await Promise.all([openAzr(), startSandbox({ workers: 1 })]);
});
afterAll(() => Promise.all([azr.close(), sandbox.close()]));

const seeds = (count: number) => [...Array(count).keys()];
const grow = (mode: (typeof MODES)[number], level: number, seed: number, split: "train" | "test" = "train") =>
  growTask(sandbox, new Random(seed), mode, level, split);

const SAMPLES = {
  text: "'', 'a', ' ', 'Oak-7 lemon\\\\iris'",
  words: "[], ['a'], [' ', 'x1', 'Lemon', 'Lemon']",
  numbers: "[], [0], [-7, 3, 3, 1000]",
  table: "{}, {'a': 0}, {'ab': -4, 'ba': 9, 'Lemon': 9}",
  number: "0, -5, 1234",
};

test("every step ends without an error on awkward values, and leaves its input as it was", async () => {
  for (const stage of STAGES) {
    const { code, helper = [] } = stage.write({ x: "x", y: "y", random: new Random(1), small: () => "2" });
    const program = [...helper, "def step(x):", ...[...code, "return y"].map((line) => `    ${line}`)].join(
      "\n",
    );
    const trial = `${program}\ndef trial(xs):\n    return [step(x) for x in xs] and xs`;
    const values = `[${SAMPLES[stage.from]}]`;
    expect(await runTrial(sandbox, trial, values), stage.name).toBe(values);
  }
});

test("programs use over 50 methods, and try, break and `and`", async () => {
  const programs = [];
  for (const seed of seeds(80)) programs.push((await grow("deduction", 10, seed)).program);
  const text = programs.join("\n");
  expect(new Set(text.match(/\.[a-z_]+(?=\()/g)).size).toBeGreaterThan(50);
  for (const word of ["try:", "break", " and "]) expect(text).toContain(word);
  expect(new Set(programs).size).toBe(80);
});

test("programs grow with the level up to 30, and a higher one is refused with the limit", async () => {
  const lengths = [];
  for (const level of [0, 6, 16, 30]) lengths.push((await grow("deduction", level, 1)).program.length);
  expect(lengths).toEqual(lengths.toSorted((a, b) => a - b));
  await expect(azr.reset({ level: 31 })).rejects.toThrow("the highest level is 30");
});

test("no step is dead: without any one of them the output is another", async () => {
  let skipped = 0;
  for (const seed of seeds(8)) {
    const inputs = ["[12, 3, 7, 19, 4]", "[5, 5, 16, 2, 9]"];
    const ground = { kind: "numbers", inputs, visible: 1, split: "train" } as const;
    const steps = (await growSteps(sandbox, new Random(seed), ground, 5)) ?? [];
    const outputWithout = (place: number) => {
      const helpers = steps.flatMap(({ written }) => written.helper ?? []);
      const body = steps.flatMap(({ written, x, y }, i) => (i === place ? [`${y} = ${x}`] : written.code));
      const lines = [...helpers, "def trial(numbers):", indented([...body, "return result"])];
      return runTrial(sandbox, lines.join("\n"), inputs[0] as string);
    };
    for (const [place, { stage }] of steps.entries()) {
      if (stage.from !== stage.to) continue;
      expect(await outputWithout(place)).not.toBe(await outputWithout(-1));
      skipped++;
    }
  }
  expect(skipped).toBeGreaterThan(10);
});

test("the shown pairs settle every number, and the hint names no step", async () => {
  let rivals = 0;
  for (const seed of seeds(6)) {
    const { program, inputs, outputs, message } = (await grow("induction", 4, seed)) as InductionTask;
    expect(message).toMatch(/^f turns [a-z ]+, in 2 steps\.$/);
    for (const { 0: number, index } of program.matchAll(/(?<!['{])\b\d+\b/g)) {
      const rival = program.slice(0, index) + (Number(number) + 1) + program.slice(index + number.length);
      const results = await Promise.all(inputs.map((input) => sandbox.call({ program: rival, input })));
      const fits = results.map((result, i) => result.kind === "value" && result.literal === outputs[i]);
      expect(fits.slice(0, 5).includes(false) || !fits.includes(false), rival).toBe(true);
      rivals++;
    }
  }
  expect(rivals).toBeGreaterThan(10);
});

test.each(MODES)(
  "a generated %s task is valid as a caller's task, and its own answer is right",
  async (mode) => {
    for (const level of [0, 9]) {
      const task = await grow(mode, level, level, "test");
      const episode = await azr.reset({ mode, task });
      const own =
        task.mode === "induction" ? task.program : task.mode === "deduction" ? task.output : task.input;
      expect((await episode.step({ type: "solve", answer: own })).reward).toBe(1);
    }
  },
);

test.each([
  ["easy", 2],
  ["medium", 4],
  ["hard", 8],
])("difficulty %s is level %i", async (difficulty, level) => {
  expect((await azr.reset({ difficulty }, 3)).observation).toEqual(
    (await azr.reset({ level }, 3)).observation,
  );
});

test("the splits share no program", async () => {
  const programs = (split: "train" | "test") =>
    Promise.all(seeds(40).map(async (seed) => (await grow("deduction", 0, seed, split)).program));
  const trained = new Set(await programs("train"));
  expect((await programs("test")).filter((program) => trained.has(program))).toEqual([]);
});

test("generated tasks meet the rules for proposals, with outputs that depend on the input", async () => {
  const tasks = await Promise.all(MODES.flatMap((mode) => seeds(6).map((seed) => grow(mode, seed, seed))));
  await azr.client.call("create_buffer", { buffer: "generated" });
  const commit = await azr.client.call("commit", { buffer: "generated", parent_version: 0, tasks });
  expect(commit).toMatchObject({ accepted: 18, refused: [] });
});

test("one seed gives one task in deduction and abduction, whose halves answer each other", async () => {
  for (const seed of seeds(6)) {
    const deduction = await azr.reset({ mode: "deduction" }, seed);
    const abduction = await azr.reset({ mode: "abduction" }, seed);
    const [input, output] = [deduction.observation.input, abduction.observation.output];
    expect((await deduction.step({ type: "solve", answer: output })).reward).toBe(1);
    expect((await abduction.step({ type: "solve", answer: input })).reward).toBe(1);
  }
});

// A change to these digests is a change to what a seed yields, and so raises grader_revision.
test.each([
  [{}, "6ed8e95347cb3cfc"],
  [{ level: 0, split: "test" }, "4e85ba97c1d39a2e"],
  [{ level: 20 }, "6ffd2729370041e5"],
])("a seed yields its pinned task and prompt, with %j", async (options, golden) => {
  const observations = [];
  for (const mode of MODES) {
    for (const [seed, role] of ["solve", "solve", "solve", "propose"].entries()) {
      const { prompt, ...fields } = (await azr.reset({ ...options, mode, role, references: 1 }, seed))
        .observation;
      // The allowed modules are a setting of the server, not a result of the seed.
      observations.push({ ...fields, prompt: prompt.replace(/import only: .*/, "") });
    }
  }
  expect(digest(observations).slice(0, 16)).toBe(golden);
});

test("the shown output of an abduction task is never its answer", async () => {
  for (const seed of seeds(40)) {
    const { program, output } = await grow("abduction", 0, seed);
    expect(await sandbox.call({ program, input: output }), program).not.toEqual({
      kind: "value",
      literal: output,
    });
  }
});
