import { afterAll, beforeAll, expect, test } from "vitest";
import type { JsonObject } from "../../envs/core/json.js";
import { type Azr, answer, openAzr } from "./gym.js";

const PROGRAM = "def f(numbers):\n    return sorted(numbers, reverse=True)[:2]";
const INPUTS = Array.from({ length: 10 }, (_, i) => `[${i}, 20, -1]`);
const MISS = answer(["output", "0"]);

let azr: Azr;
beforeAll(async () => {
  azr = await openAzr();
  await azr.client.call("create_buffer", { buffer: "b" });
});
afterAll(() => azr.close());

function proposer(mode: string, more: JsonObject = {}) {
  const source = mode === "induction" ? { task: { program: PROGRAM } } : { buffer: "b" };
  return azr.reset({ role: "propose", mode, ...source, ...more });
}

const attempts = (right: string, count: number, total = 8, miss = "I do not know.") => ({
  type: "attempts",
  completions: Array.from({ length: total }, (_, i) => (i < count ? right : miss)),
});

const PROPOSALS = [
  ["deduction", answer(["python", PROGRAM], ["input", "[1, 3, 2]"]), answer(["output", "[3, 2]"])],
  ["abduction", answer(["python", PROGRAM], ["input", "f([1, 3, 2])"]), answer(["input", "[2, 3]"])],
  [
    "induction",
    answer(...INPUTS.map((input) => ["input", input] as const), ["message", "Top two."]),
    answer(["python", PROGRAM]),
  ],
] as const;

test.each(PROPOSALS)(
  "a valid %s proposal gets 0, its task, and exactly the solver's prompt",
  async (mode, text) => {
    const outcome = await (await proposer(mode)).step(text);
    expect(outcome).toMatchObject({
      reward: 0,
      terminated: false,
      metadata: { valid: true, task: { mode } },
    });
    const solver = await azr.reset({ task: outcome.metadata.task });
    expect(outcome.observation).toEqual({ ...solver.observation, attempts: 8 });
  },
);

test.each(PROPOSALS)(
  "with learnability paper, %s pays 1 - s, and 0 when always or never solved",
  async (mode, text, right) => {
    const rewards = [];
    for (const count of [0, 1, 6, 8]) {
      const episode = await proposer(mode, { learnability: "paper" });
      await episode.step(text);
      const { reward, terminated, metadata } = await episode.step(attempts(right, count));
      const verdicts = (metadata.verdicts as JsonObject[]).map(({ verdict }) => verdict);
      expect(verdicts).toEqual([...Array(count).fill("right"), ...Array(8 - count).fill("no_answer")]);
      expect(terminated).toBe(true);
      rewards.push(reward);
    }
    expect(rewards).toEqual([0, 0.875, 0.25, 0]);
  },
);

test("a task that the pinned version holds earns nothing, however it is spelled", async () => {
  const task = { mode: "deduction", program: "def f(s):\n    return s + '!'", input: "'a'" };
  await azr.client.call("create_buffer", { buffer: "known" });
  await azr.client.call("commit", { buffer: "known", parent_version: 0, tasks: [task] });
  const rewards = [];
  for (const buffer_version of [0, 1]) {
    const episode = await proposer("deduction", { buffer: "known", buffer_version, attempts: 2 });
    await episode.step({
      type: "propose",
      program: 'def f( s ):  # new!\n\n  return s+"!"',
      input: ' "a", ',
    });
    rewards.push((await episode.step(attempts(answer(["output", "'a!'"]), 1, 2, MISS))).reward);
  }
  expect(rewards).toEqual([0.5, 0]);
});

test("learnability paper pays for a coin and for a copy, and its prompt does not say otherwise", async () => {
  const coin = { program: "def f(n):\n    return pow(n, 987654321, 1000003) % 2", input: "1" };
  await azr.client.call("create_buffer", { buffer: "coins" });
  await azr.client.call("commit", { buffer: "coins", parent_version: 0, tasks: [coin] });
  for (const [learnability, reward] of [
    ["discounted", 0],
    ["paper", 0.5],
  ]) {
    for (const buffer_version of [0, 1]) {
      const episode = await proposer("deduction", { buffer: "coins", buffer_version, learnability });
      expect(/a guess could|known task/.test(episode.observation.prompt)).toBe(reward === 0);
      await episode.step({ type: "propose", ...coin });
      expect((await episode.step(attempts(answer(["output", "1"]), 4, 8, MISS))).reward).toBe(reward);
    }
  }
});

test("comments and docstrings cannot pass hints", async () => {
  const program = 'def f(x):\n    """hint"""\n    x += 1  # hint\n    "hint"\n    return x';
  const outcome = await (await proposer("deduction")).step({ type: "propose", program, input: "1 # hint" });
  expect(outcome.metadata.valid).toBe(true);
  expect(JSON.stringify(outcome)).not.toContain("hint");
});

const returning = (value: string, head = "") => `${head}\ndef f(x):\n    return ${value}`;

test.each([
  ["syntax", "def f(x) return x", "1"],
  ["syntax", returning("x"), "0) or (True"],
  ["no_entry", "def g(x):\n    return x", "1"],
  ["no_parameter", "def f():\n    return 1", ""],
  ["returns_none", "def f(x):\n    pass", "1"],
  ["exception", returning("1 / x"), "0"],
  ["timeout", "def f(x):\n    while x:\n        pass", "1"],
  ["not_plain", returning("lambda: x"), "1"],
  ["not_plain", returning("float('nan')"), "1"],
  ["too_long", returning("x * 20000"), "'a'"],
  ["too_long", returning("x"), "1".padEnd(200_000, "+1")],
  ["forbidden_import", returning("x", "import subprocess"), "1"],
  ["impure", returning("id(x)"), "1"],
  ["impure", returning("hash(x)"), "1"],
  ["impure", returning("list(map(hash, x))"), "[1]"],
  ["nondeterministic", returning("list(set(x))"), "['ant', 'bee', 'cat', 'dog', 'eel', 'fox']"],
  ["forbidden_input", returning("x"), "f(f(1))"],
])("a proposal is refused as %s (%#)", async (reason, program, input) => {
  const outcome = await (await proposer("deduction")).step({ type: "propose", program, input });
  expect(outcome).toMatchObject({ reward: -1, terminated: true, metadata: { valid: false, reason } });
  expect(outcome.observation.prompt).toContain(reason);
});

test.each([
  [returning("random.random() < 2", "import random"), "1"],
  [returning("time.time() > 0", "import time"), "1"],
  [returning("datetime.now().year > 0", "from datetime import datetime"), "1"],
  [returning("__import__('ran' + 'dom').random() < 2"), "1"],
  [returning("eval('i' + 'd')(x) > 0"), "1"],
  [returning("getattr(x, '__ha' + 'sh__')()"), "1"],
  [returning("x.__hash__()"), "1"],
  [returning("statistics.random.random() < 2", "import statistics"), "1"],
  [returning("str(object())"), "1"],
  [returning("x(1)"), "hash"],
])("%j on %j reaches id, hash, the clock or randomness, and is refused", async (program, input) => {
  expect((await (await proposer("abduction")).step({ type: "propose", program, input })).reward).toBe(-1);
});

test("helpers, classes, globals and local names such as id are fine", async () => {
  const program =
    "STEP = 2\nclass Box:\n    size = 3\ndef grow(n):\n    return n * STEP\ndef f(id):\n    return grow(id) + Box().size";
  const { metadata } = await (await proposer("deduction")).step({ type: "propose", program, input: "id=1" });
  expect(metadata.task).toMatchObject({ output: "5" });
});

test.each([
  ["input_count", INPUTS.slice(1), "Top two."],
  ["repeated_input", [...INPUTS.slice(1), "[0+1,20,-1]"], "Top two."],
  ["constant_output", INPUTS.map((input) => `${input} + [99, 98]`), "Top two."],
  ["exception", [...INPUTS.slice(1), "5"], "Top two."],
  ["message_has_program", INPUTS, `Here: ${PROGRAM}`],
  ["message_has_program", INPUTS, "Try return sorted( numbers,reverse = True )[:2]"],
])("an induction proposal is refused as %s", async (reason, inputs, message) => {
  const outcome = await (await proposer("induction")).step({ type: "propose", inputs, message });
  expect(outcome).toMatchObject({ reward: -1, terminated: true, metadata: { reason } });
});

test("an induction input cannot use a name that only the hidden program defines", async () => {
  const program = "SECRET = [7, 8]\ndef f(numbers):\n    return numbers + SECRET";
  const episode = await proposer("induction", { task: { program } });
  const outcome = await episode.step({
    type: "propose",
    inputs: [...INPUTS.slice(1), "SECRET"],
    message: "",
  });
  expect(outcome.metadata.reason).toBe("forbidden_input");
});

test.each(["deduction", "induction"])("text with no %s proposal gets -1", async (mode) => {
  expect(await (await proposer(mode)).step("Hm.")).toMatchObject({
    reward: -1,
    metadata: { reason: "malformed" },
  });
});

test("an action out of turn is the caller's error, and leaves the episode as it was", async () => {
  const [mode, text, right] = PROPOSALS[0];
  const episode = await proposer(mode);
  const refusal = { code: "INVALID_ACTION" };
  await expect(episode.step(attempts(right, 1))).rejects.toMatchObject(refusal);
  await expect(episode.step({ type: "propose", inputs: INPUTS, message: "" })).rejects.toMatchObject(refusal);
  await episode.step(text);
  await expect(episode.step(right)).rejects.toMatchObject(refusal);
  await expect(episode.step(attempts(right, 1, 7))).rejects.toMatchObject(refusal);
  expect((await episode.step(attempts(right, 4, 8, MISS))).reward).toBe(0.5);
});

test("a proposer sees as many references as asked for and as fit", async () => {
  const shown = async (more: JsonObject) =>
    (await azr.reset({ role: "propose", mode: "deduction", difficulty: "hard", ...more })).observation;
  expect((await shown({})).references).toHaveLength(6);
  expect((await shown({ references: 0 })).references).toHaveLength(0);
  const { references, prompt } = await shown({ max_prompt_chars: 3000 });
  expect((references as unknown[]).length).toBeLessThan(6);
  expect(prompt.length).toBeLessThanOrEqual(3000);
});
