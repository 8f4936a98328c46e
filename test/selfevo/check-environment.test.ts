import { expect, test } from "vitest";
import { z } from "zod";
import { createAzr } from "../../envs/azr/environment.js";
import { checkEnvironment } from "../../envs/core/check/environment.js";
import { Random } from "../../envs/core/random.js";
import { createSelfEvo } from "../../envs/selfevo/environment.js";
import { BUILT_IN_FAMILIES } from "../../envs/selfevo/families/index.js";
import { createWorkspace } from "../../envs/workspace/environment.js";
import { selfevo } from "./play.js";

const kit = selfevo();

const schemas = {
  options: z.strictObject({ size: z.int().optional() }),
  action: z.discriminatedUnion("type", [z.strictObject({ type: z.literal("add"), amount: z.int().min(2) })]),
  observation: z.strictObject({ prompt: z.string() }),
};
const started = (state, prompt = "Go.") => ({ state, observation: { prompt } });
const stepped = (state, more) => ({
  ...started(state),
  rewardParts: {},
  score: 0,
  terminated: false,
  ...more,
});
const sound = {
  name: "counter",
  version: 1,
  schemas,
  reset: (random) => started({ items: [random.int(1, 99)] }),
  step: (state, action) => stepped({ items: [...state.items, action.amount ?? 0] }),
};

test("a sound environment and the built-in ones pass", async () => {
  const { environment, sandbox } = kit;
  const azr = createAzr({ sandbox, taskSets: new Map() });
  for (const checked of [sound, createWorkspace(), azr])
    await expect(checkEnvironment(checked, { episodes: 2 })).resolves.toBeUndefined();
  for (const options of [
    {},
    { interface: "native_tools" },
    { interface: "single_turn" },
    { task_id: "easy-4", reward: "outcome" },
  ]) {
    await expect(checkEnvironment(environment, { options })).resolves.toBeUndefined();
  }
});

test.each([
  ["has no step", { step: undefined }, "reset and step"],
  ["has no action schema", { schemas: { ...schemas, action: {} } }, "schemas.action"],
  ["takes unknown options", { schemas: { ...schemas, options: z.object({}) } }, "z.strictObject"],
  [
    "draws from Math.random",
    { reset: () => started({ items: [Math.random()] }) },
    "two resets differ in state",
  ],
  [
    "steps at random",
    { step: (state) => stepped(state, { score: Math.random() }) },
    "taken twice, differs in score",
  ],
  ["keeps its Random", { reset: (random) => started({ items: [], random }) }, "class instance"],
  [
    "changes its state on a typed action",
    { step: (state, { amount }) => stepped(state, amount && { n: state.items.push(1) }) },
    "in place",
  ],
  [
    "shows an undeclared field",
    { reset: () => ({ state: { items: [] }, observation: { prompt: "", extra: 1 } }) },
    "schemas.observation",
  ],
  [
    "shows a date",
    { step: (state) => stepped(state, { observation: { prompt: "", at: new Date(0) } }) },
    "not JSON",
  ],
  [
    "pays NaN",
    { step: (state) => stepped(state, { rewardParts: { accuracy: Number.NaN } }) },
    "finite numbers",
  ],
  ["scores above 1", { step: (state) => stepped(state, { score: 2 }) }, "from 0 to 1"],
  [
    "throws on text",
    { step: (state, action) => stepped(state, { n: action.type.length }) },
    "whatever a policy sends",
  ],
  [
    "resolves options that it refuses",
    { reset: () => ({ ...started({ items: [] }), options: { level: 1 } }) },
    "add them to the schema",
  ],
  [
    "draws its task after a choice that options can settle",
    {
      reset: (random, { size = random.int(1, 9) }) => ({
        ...started({ items: [] }, `${random.float()}`),
        options: { size },
      }),
    },
    "random.stream",
  ],
])("an environment that %s fails, and is told the fix", async (_, flaw, fix) => {
  await expect(checkEnvironment({ ...sound, ...flaw })).rejects.toThrow(fix);
});

const doubling = (n) => ({ question: `What is twice ${n}?`, expected: 2 * n });
const family = (generate) => ({
  name: "twice",
  difficulty: "easy",
  task_type: "math",
  description: "",
  generate,
});

test("a sound family and the built-in ones pass", async () => {
  // A draft's guesses are no part of its problem. Low levels keep the test quick.
  const builtIn = BUILT_IN_FAMILIES.map((one) => ({
    ...one,
    max_level: 2,
    generate(random, level) {
      const draft = one.generate(random, level);
      return draft && { ...draft, guesses: undefined };
    },
  }));
  for (const checked of [family((random) => doubling(random.int(1, 999))), ...builtIn]) {
    await expect(checkEnvironment(checked)).resolves.toBeUndefined();
  }
});

test("a family with levels is checked at each of them", async () => {
  const generate = (random, level) => doubling(level === 3 ? Math.random() : random.int(1, 999));
  await expect(checkEnvironment({ ...family(generate), max_level: 2 })).resolves.toBeUndefined();
  await expect(checkEnvironment({ ...family(generate), max_level: 3 })).rejects.toThrow("Math.random");
});

test.each([
  ["draws from Math.random", () => doubling(Math.random()), "Math.random"],
  ["is asynchronous", async (random) => doubling(random.int(1, 999)), "not a promise"],
  ["has a handful of problems", (random) => doubling(random.int(1, 3)), "only 3"],
])("a family that %s fails, and is told the fix", async (_, generate, fix) => {
  await expect(checkEnvironment(family(generate))).rejects.toThrow(fix);
});

test.each([
  [() => ({ prompt: "Why?" }), /family twice gave a bad problem: question/],
  [() => undefined, /family twice gave no train problem/],
])("a loaded family's bad problem is an error that names the family: %#", (generate, message) => {
  const environment = createSelfEvo({ sandbox: kit.sandbox, families: [family(generate)] });
  const options = environment.schemas.options.parse({ family: "twice" });
  expect(() => environment.reset(new Random(0), options, {})).toThrow(message);
});
