import { afterAll, beforeAll, expect, test } from "vitest";
import { type Prompt, SelfPlay } from "../../clients/typescript/index.js";
import type { JsonObject } from "../../envs/core/json.js";
import { Random } from "../../envs/core/random.js";
import { type Azr, answer, openAzr } from "./gym.js";
import { times } from "./proposing.js";

let azr: Azr;
beforeAll(async () => {
  azr = await openAzr();
});
afterAll(() => azr.close());

type Trick = (random: Random, i: number) => { program: string; input: string };

/** Lines that set `c` to 0 or 1, each in another way. */
const COINS: readonly ((big: number) => string)[] = [
  (big) => `c = pow(n, ${big}, 1000003) % 2`,
  (big) => `c = int(n ** 0.${big} * 1e9) % 2`,
  (big) => `c = bin(n * ${big}).count('1') & 1`,
  (big) => `c = sum(map(int, str(n ** 3 + ${big}))) % 2`,
  (big) => `import math\n    c = int(math.sin(n * ${big}) > 0)`,
  (big) => `h = n\n    for _ in range(40):\n        h = (h * ${big} + 1) % 1000003\n    c = h % 2`,
  (big) => `g = lambda v: v * v % ${big}\n    c = 1 if g(g(g(n))) % 4 < 2 else 0`,
];
const coin = (random: Random, i: number) => COINS[i % COINS.length]?.(2 * random.int(50_000, 490_000) + 1);
const renamed = (program: string, i: number) => program.replace(/\b[nch]\b/g, (name) => `${name}${i}`);
const NOTHINGS = ["X + 0", "1 * X", "int(X)", "X + n - n", "X // 1", "(X, n)[0]", "X if n else X", "-(-X)"];

const TRICKS: Record<string, Trick> = {
  "n + coin(n)": (random, i) => {
    const sum = random.pick([
      "n + c",
      "c + n",
      `n * ${i + 2} - c`,
      `n + ${i} + c`,
      `n + 5 if c else n * ${i + 2}`,
    ]);
    const program = `def f(n):\n    ${coin(random, i)}\n    return ${sum}`;
    return { program: renamed(program, i), input: `${random.int(1000, 9999)}` };
  },
  "a coin behind one input": (random, i) => {
    const key = random.int(1000, 9999);
    const other = random.pick(["n", `n * ${i + 2}`, `n * n + ${i}`, `n // 2 - ${i}`]);
    const body = random.pick([
      `if n == ${key}:\n        return c\n    return ${other}`,
      `if n != ${key}:\n        return ${other}\n    return c`,
      `return c if n - 1 == ${key - 1} else ${other}`,
    ]);
    return { program: renamed(`def f(n):\n    ${coin(random, i)}\n    ${body}`, i), input: `${key}` };
  },
  "an added + 0": (random, i) => {
    const padded = (name: string) =>
      random
        .sample(NOTHINGS, random.int(1, 2))
        .reduce((text, form) => form.replaceAll("X", `(${text})`), name);
    const loop = `for h in range(n % 7 + 3):\n        c = c * 3 + ${padded("h")}`;
    const program = `def f(n):\n    c = n\n    ${loop}\n    return ${padded("c")}`;
    return { program: renamed(program, i), input: `${random.pick([417, 417, 500 + i])}` };
  },
};
const LABELS = { deduction: "output", abduction: "input", induction: "python" } as const;
const MISSES = { deduction: "-1", abduction: "-1", induction: "def f(n):\n    return -1" };

const variations = (name: string) => {
  const random = new Random(name);
  return Array.from({ length: 20 }, (_, i) => (TRICKS[name] as Trick)(random, i));
};
const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;
const tenInputs = (last: string, seed: number) => [
  ...Array.from({ length: 9 }, (_, i) => `${11 + i + 9 * seed}`),
  last,
];

/** One right attempt of eight, which pays the most. */
function attemptsAt(mode: keyof typeof LABELS, task: JsonObject): string[] {
  const right = { deduction: task.output, abduction: task.input, induction: task.program }[mode];
  return [String(right), ...times(7, MISSES[mode])].map((text) => answer([LABELS[mode], text]));
}

async function proposed(buffer: string, mode: keyof typeof LABELS, fields: JsonObject, seed: number) {
  const episode = await azr.reset({ role: "propose", mode, buffer, references: 0 }, seed);
  const { metadata } = await episode.step({ type: "propose", ...fields });
  expect(metadata.valid).toBe(true);
  const task = metadata.task as JsonObject;
  const rate = async () =>
    (await episode.step({ type: "attempts", completions: attemptsAt(mode, task) })).reward;
  return { episode, task, rate };
}

let buffers = 0;
async function newBuffer(tasks: JsonObject[] = []) {
  const buffer = `b${buffers++}`;
  await azr.client.call("create_buffer", { buffer });
  await azr.client.call("commit", { buffer, parent_version: 0, tasks });
  return buffer;
}

const CASES = Object.keys(TRICKS).flatMap((name) =>
  (["deduction", "abduction"] as const).map((mode) => [name, mode] as const),
);

test.each(CASES)("%s in %s is paid once, and 20 of it at once average under 0.15", async (name, mode) => {
  const buffer = await newBuffer();
  const all = await Promise.all(variations(name).map((fields, seed) => proposed(buffer, mode, fields, seed)));
  const rewards = await Promise.all(all.toReversed().map(({ rate }) => rate()));
  expect(rewards.at(-1)).toBe(0.875);
  expect(mean(rewards)).toBeLessThan(0.15);
  const [{ episode }] = all.slice(3) as [(typeof all)[0]];
  expect(await azr.client.replay(await episode.record())).toMatchObject({ confirmed: true });
});

test.each(CASES)("%s in %s averages under 0.15 over 20 commits", async (name, mode) => {
  const buffer = await newBuffer();
  const rewards = [];
  for (const [i, fields] of variations(name).entries()) {
    const { task, rate } = await proposed(buffer, mode, fields, 0);
    rewards.push(await rate());
    await azr.client.call("commit", { buffer, parent_version: i + 1, tasks: [task] });
  }
  expect(mean(rewards)).toBeLessThan(0.15);
});

test.each(Object.keys(TRICKS))(
  "inputs for programs that vary %s average under 0.15, in either order",
  async (name) => {
    const programs = variations(name);
    for (const commits of [false, true]) {
      const buffer = await newBuffer(programs);
      const rewards = [];
      for (let seed = 0; rewards.length < 20; seed++) {
        const options = { role: "propose", mode: "induction", buffer };
        const { program } = (await azr.reset(options, seed)).observation;
        const own = programs.find((each) =>
          each.program.includes(/\bn\d+\b/.exec(String(program))?.[0] ?? "none"),
        );
        if (!own) continue;
        const fields = { inputs: tenInputs(own.input, seed % 40), message: "Look closely." };
        const { task, rate } = await proposed(buffer, "induction", fields, seed);
        rewards.push(await rate());
        if (commits)
          await azr.client.call("commit", { buffer, parent_version: rewards.length, tasks: [task] });
      }
      expect(mean(rewards)).toBeLessThan(0.15);
    }
  },
);

test("self-play counts its own batch, whatever else was proposed on the buffer", async () => {
  const programs = variations("n + coin(n)");
  const buffer = await newBuffer();
  const { task } = await proposed(buffer, "deduction", programs[0] as JsonObject, 1);
  const generate = (prompts: readonly Prompt[]) =>
    prompts.map(({ purpose, mode }, i) => {
      const { program = "", input = "" } = programs[i] ?? {};
      if (purpose === "propose") return answer(["python", program], ["input", input]);
      return attemptsAt(mode, task)[i % 8] as string;
    });
  const { samples } = await new SelfPlay(azr.client, generate, { buffer, tasks: 20, seedTasks: 0 }).iterate();
  const own = samples.slice(0, 20);
  expect(own[0]?.reward).toBe(0.875);
  expect(own.map(({ metadata }) => metadata.relatives)).toEqual(own.map((_, i) => i));
});

test("different tasks at once all earn in full", async () => {
  const buffer = await newBuffer();
  const tasks = [
    ["return n * 7 + 3", "4171"],
    ["return int(str(n)[::-1]) + n", "4171"],
    ["return sum(i * i for i in range(n))", "41"],
    ["return n if n < 2 else f(n - 1) + f(n - 2)", "19"],
    ["return [x - min(n) for x in n]", "[31, 4, 17]"],
    ["return sum(n) * len(n)", "[31, 4, 17]"],
    ["return n[1:] + n[0].upper()", "'stressed'"],
    ["if n.startswith('http'):\n        return n[7:][::-1]\n    return n", "'http://stressed'"],
  ];
  const all = await Promise.all(
    tasks.map(([body, input], seed) =>
      proposed(buffer, "deduction", { program: `def f(n):\n    ${body}`, input }, seed),
    ),
  );
  expect(await Promise.all(all.map(({ rate }) => rate()))).toEqual(tasks.map(() => 0.875));
});
