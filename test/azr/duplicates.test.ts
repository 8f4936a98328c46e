import { afterAll, beforeAll, expect, test } from "vitest";
import { SelfPlay } from "../../clients/typescript/index.js";
import type { JsonObject } from "../../envs/core/json.js";
import { type Azr, answer, openAzr } from "./gym.js";
import { proposing, times } from "./proposing.js";

const STORED = `import math
def half(n):
    return math.floor(n / 2)
def twice(n):
    return n * 2
def f(xs, k):
    note = 'SECRET'
    return [half(x) * 31 + twice(k) for x in xs]`;

let azr: Azr;
const commit = (buffer: string, parent_version: number, tasks: JsonObject[]) =>
  azr.client.call("commit", { buffer, parent_version, tasks });

beforeAll(async () => {
  azr = await openAzr();
  await azr.client.call("create_buffer", { buffer: "old" });
  const ordered = { program: "def f(x):\n    return list({1, x})", input: "2" };
  expect((await commit("old", 0, [{ program: STORED, input: "[10, 25], 3" }, ordered])).refused).toEqual([]);
});
afterAll(() => azr.close());

async function rewardOf(program: string, input: string, buffer = "old") {
  const { task, rate } = await proposing(azr, "deduction", { program, input }, { buffer });
  return (await rate([...times(4, task.output), ...times(4, "None")])).reward;
}

test("names, annotations, unused code and the spelling of arguments do not make a new task", async () => {
  const program = `from math import floor as down
def double(v: int) -> int:
    return v * 2
def spare():
    return 1
def part(number):
    return down(number / 2)
def f(row: list, step, extra=0):
    out: list = [part(number=item) * 31 + double(step) for item in row]
    return out`;
  expect(await rewardOf(program, "step=1 + 2, row=list((10, 0x19))")).toBe(0);
});

test.each(["+ 0", "* 1 + k - k"])("a step such as %s does not make a new task", async (step) => {
  expect(await rewardOf(STORED.replace("twice(k)", `twice(k) ${step}`), "[10, 25], 3")).toBe(0);
});

test("a long program with one more statement is a relative", async () => {
  const program = (line: string) => `def f(xs):
    total = sum(xs) * len(xs)
    for i, x in enumerate(sorted(xs)):
        total += x * i - max(xs) // (i + 1)${line}
    return [total - x for x in reversed(xs)]`;
  await azr.client.call("create_buffer", { buffer: "long" });
  await commit("long", 0, [{ program: program(""), input: "[10, 25]" }]);
  expect(await rewardOf(program("\n        total ^= x"), "[11, 27]", "long")).toBe(0.5 / 4);
});

test("a task that differs only in constants earns less each time, and another program earns in full", async () => {
  await azr.client.call("branch", { buffer: "old", version: 1, name: "grown" });
  const rewards = [];
  for (const [version, factor] of ["32", "-33", "3 * 11 + 1"].entries()) {
    const task = { program: STORED.replace("31", `(${factor})`), input: "[10, 25], 3" };
    rewards.push(await rewardOf(task.program, task.input, "grown"));
    await commit("grown", version + 1, [task]);
  }
  expect(rewards).toEqual([0.5 / 4, 0.5 / 9, 0.5 / 16]);
  expect(await rewardOf(STORED.replace("* 31", "- x * x"), "[10, 25], 3", "grown")).toBe(0.5);
});

test("stored tasks are screened when drawn, and stay whole in the buffer", async () => {
  const options = { mode: "deduction", buffer: "old" };
  const prompts = async (more: JsonObject) => {
    const resets = [0, 1, 2, 3, 4, 5].map((seed) => azr.reset({ ...options, ...more }, seed));
    return (await Promise.all(resets)).map(({ observation }) => observation.prompt).join();
  };
  expect(JSON.stringify(await azr.client.call("export_buffer", { buffer: "old" }))).toContain("SECRET");
  for (const role of ["solve", "propose"]) {
    const text = await prompts({ role });
    expect(text).toContain("twice(k)");
    expect(text).not.toMatch(/SECRET|list\(\{/);
  }
});

test("max_new gives every new task once before any older one", async () => {
  await azr.client.call("create_buffer", { buffer: "draws" });
  const tasks = (inputs: string[]) => inputs.map((input) => ({ program: "def f(x):\n    return -x", input }));
  await commit("draws", 0, tasks(["1", "2", "3"]));
  await commit("draws", 1, tasks(["4", "5", "6", "7"]));
  const inputs = [];
  for (let slot = 0; slot < 8; slot++) {
    inputs.push((await azr.reset({ mode: "deduction", buffer: "draws", slot }, 99)).observation.input);
  }
  expect(inputs.slice(0, 4).sort()).toEqual(["4", "5", "6", "7"]);
  expect(inputs.slice(4).sort()).toEqual(["'Hello World'", "1", "2", "3"]);
});

test("a specification holds slot only where the draw reads it, and no option that was not given or read", async () => {
  const names = async (more: JsonObject) =>
    Object.keys((await azr.reset({ mode: "deduction", buffer: "old", slot: 3, ...more })).spec.options);
  expect(await names({})).toContain("slot");
  expect((await names({ draw: "half_new" })).sort().join(" ")).toBe(
    "attempts buffer buffer_version draw max_prompt_chars mode references reward role split thinking",
  );
});

test("a buffer in which almost nothing passes the screen gives what does, or says that nothing does", async () => {
  await azr.client.call("create_buffer", { buffer: "leaky" });
  const program = "def f(x):\n    return list({x, 500})";
  await commit(
    "leaky",
    0,
    Array.from({ length: 60 }, (_, n) => ({ mode: "deduction", program, input: n })),
  );
  const options = { mode: "deduction", buffer: "leaky" };
  await expect(azr.reset(options)).rejects.toThrow(/"leaky".*screen: false.*nondeterministic/);
  expect((await azr.reset({ ...options, screen: false })).observation.program).toBe(program);
  await commit("leaky", 1, [{ program: "def f(x):\n    return -x", input: "77" }]);
  for (let slot = 0; slot < 8; slot++) {
    expect((await azr.reset({ ...options, slot }, slot)).observation.input).toMatch(/^(77|'Hello World')$/);
  }
});

test("self-play commits one of the proposals that differ only in names", async () => {
  let count = 0;
  const generate = (prompts: readonly unknown[]) =>
    prompts.map(() => answer(["python", `def f(v${++count}):\n    return v${count} * 3`], ["input", "14"]));
  const run = new SelfPlay(azr.client, generate, {
    buffer: "renamed",
    tasks: 2,
    seedTasks: 0,
    labels: { run: "renamed" },
  });
  expect((await run.iterate()).metrics).toMatchObject({ duplicates: 2, bufferSize: 5 });
  expect((await run.iterate()).metrics).toMatchObject({ duplicates: 4, bufferSize: 5 });
});
