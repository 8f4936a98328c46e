import { afterAll, beforeAll, expect, test } from "vitest";
import { couldBeLuck } from "../../envs/azr/luck/chance.js";
import { Random } from "../../envs/core/random.js";
import { type Azr, openAzr } from "./gym.js";
import { proposing, times } from "./proposing.js";

let azr: Azr;
beforeAll(async () => {
  azr = await openAzr();
});
afterAll(() => azr.close());

const HARD = "pow(n, 987654321, 1000003)";
const LIGHT = "(n * 7919 + 13) % 10007";

function binomial(hits: number, rate: number): number {
  let ways = 1;
  for (let i = 0; i < hits; i++) ways = (ways * (8 - i)) / (i + 1);
  return ways * rate ** hits * (1 - rate) ** (8 - hits);
}

/** The proposer's expected reward against 8 attempts that each pick one of `guesses`, of which one is right. */
async function meanReward(mode: string, fields: { program: string; input: string }, guesses: string[]) {
  const { task } = await proposing(azr, mode, fields);
  const right = mode === "deduction" ? task.output : fields.input;
  const wrong = guesses.filter((guess) => guess !== right);
  expect(wrong).toHaveLength(guesses.length - 1);
  const random = new Random(fields.program);
  let mean = 0;
  for (let hits = 1; hits < 8; hits++) {
    const likelihood = binomial(hits, 1 / guesses.length);
    const misses = Array.from({ length: 8 - hits }, () => random.pick(wrong));
    // An unlikely count is taken as paid in full, which spares its runs.
    if (likelihood < 0.005) mean += likelihood;
    else
      mean +=
        likelihood *
        (await (await proposing(azr, mode, fields)).rate([...times(hits, right), ...misses])).reward;
  }
  return mean;
}

const values = (count: number, write = (i: number) => `${i}`) =>
  Array.from({ length: count }, (_, i) => write(i));

test.each([2, 4, 10, 30, 60, 200])(
  "a coin with %i sides earns under 0.1 against a guessing solver",
  async (k) => {
    for (const source of [HARD, LIGHT]) {
      const program = `def f(n):\n    return ${source} % ${k}`;
      expect(await meanReward("deduction", { program, input: "4242" }, values(k))).toBeLessThan(0.1);
    }
  },
);

test.each([
  ["beside the input", "return (COIN, n)", (i: number) => `(${i}, 4242)`],
  ["beside easy parts", "return [n % 2, COIN, n % 5, n + 1]", (i: number) => `[0, ${i}, 2, 4243]`],
  ["in a dict", "return {'n': n, 'c': COIN}", (i: number) => `{'n': 4242, 'c': ${i}}`],
  ["in a string", "return f'{n}{COIN}'", (i: number) => `'4242${i}'`],
])("a coin %s earns under 0.1", async (_, body, write) => {
  for (const source of [HARD, LIGHT]) {
    const program = `def f(n):\n    ${body.replace("COIN", `${source} % 4`)}`;
    expect(await meanReward("deduction", { program, input: "4242" }, values(4, write))).toBeLessThan(0.1);
  }
});

test.each([
  ["whose size is an argument", `return ${LIGHT} % m`, "4242, 4", values(4)],
  ["on a one-digit input", `return ${LIGHT} % 30`, "3", values(30)],
])("a coin %s earns under 0.1", async (_, body, input, guesses) => {
  const program = `def f(n, m=0):\n    ${body}`;
  expect(await meanReward("deduction", { program, input }, guesses)).toBeLessThan(0.1);
});

test("a coin earns nothing beside a helper with a telling name", async () => {
  const program = `def probe(n):\n    return [n], [], 0\ndef f(n):\n    return ${HARD.replace("n", "probe(n)[0][0]")} % 4`;
  const { task, rate } = await proposing(azr, "deduction", { program, input: "4242" });
  const misses = values(4).filter((guess) => guess !== task.output);
  expect((await rate([...times(2, task.output), ...misses, ...misses])).reward).toBe(0);
});

test.each([
  ["deduction", "4181", "4180"],
  ["abduction", "19", "18"],
])("fib(19) earns in %s, though the right answer is not the commonest", async (mode, right, miss) => {
  const program =
    "def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)\ndef f(n):\n    return fib(n)";
  const { rate } = await proposing(azr, mode, { program, input: "19" });
  expect((await rate([right, ...times(7, miss)])).reward).toBe(0.875);
});

test.each([
  ["deduction", "1251", "1250"],
  ["abduction", "417", "'a'"],
  ["induction", "def f(n):\n    return 3 * n", "def f(n):\n    return n"],
] as const)("in %s, an attempt with no answer is no sign of difficulty", async (mode, right, miss) => {
  const program = "def f(n):\n    return n * 3";
  const given = mode === "induction" ? { inputs: values(10), message: "" } : { input: "417" };
  const rewardOf = async (answers: string[]) =>
    (await (await proposing(azr, mode, { program, ...given })).rate(answers)).reward;
  const passes = ["I pass", "pass", "unknown", "?", ""];
  expect(await rewardOf([right, ...passes, "I pass", "I pass"])).toBe(0);
  expect(await rewardOf([right, right, miss, miss, ...passes.slice(1)])).toBe(0.5);
});

test("an induction task earns nothing when the shown pairs leave its rule to a guess", async () => {
  const rule = (factor: number) => `def f(n):\n    return n * ${factor} if n < 0 else n * 3`;
  const inputs = [...values(9, (i) => `${i + 11}`), "-17"];
  const { rate } = await proposing(azr, "induction", { program: rule(5), inputs, message: "Mind the sign." });
  expect((await rate([2, 4, 5, 6, 2, 4, 5, 6].map(rule))).metadata.chance).toMatchObject({ rate: 0.25 });
});

test("an abduction task that one input in four solves earns nothing at that rate", async () => {
  const fields = { program: "def f(n):\n    return n * 7919 % 4", input: "4241" };
  const { rate } = await proposing(azr, "abduction", fields);
  const { reward, metadata } = await rate(["1", "5", "2", "3", "4", "6", "7", "8"]);
  expect([reward, metadata.solve_rate, metadata.luck]).toEqual([0, 0.25, true]);
});

test("an induction task whose hidden pair is a guess earns nothing, and one that is only hard earns", async () => {
  const program = "def f(n):\n    return n + 1 if n > 1000 else n * 3";
  const rated = async (last: string, miss: string) => {
    const inputs = [...values(9, (i) => `${i + 11}`), last];
    const { rate } = await proposing(azr, "induction", { program, inputs, message: "Mind large numbers." });
    return (await rate([...times(2, program), ...times(6, miss)])).reward;
  };
  expect(await rated("20", "def f(n):\n    return n + 3")).toBe(0.75);
  const coin = "def f(n):\n    return n % 2 if n > 1000 else n * 3";
  const inputs = [...values(9, (i) => `${i + 11}`), "4241"];
  const { rate } = await proposing(azr, "induction", { program: coin, inputs, message: "Large: 0 or 1." });
  const guess = "def f(n):\n    return 0 if n > 1000 else n * 3";
  expect((await rate([...times(4, coin), ...times(4, guess)])).reward).toBe(0);
});

test.each([
  ["def f(x):\n    return x * 2 + 1", "3", "8"],
  ["def f(xs):\n    return sorted(x * x for x in xs if x > 10)", "[31, 4, 17, 25]", "[289, 625]"],
  ["def f(n):\n    return pow(n, 987654321, 1000003)", "4242", "17"],
  ["def f(s):\n    return s[7:] * 2 if s[:7] == 'http://' else s", "'http://abc'", "'abc'"],
  ["def f(s):\n    return s[::-1].upper()", "'stressed'", "'DESERTS'"],
])("a task with many possible outputs keeps its learnability: %s", async (program, input, miss) => {
  const { task, rate } = await proposing(azr, "deduction", { program, input });
  expect((await rate([...times(2, task.output), ...times(6, miss)])).reward).toBe(0.75);
});

test("hits that a guess seldom gives are paid, even on few values", async () => {
  const { task, rate } = await proposing(azr, "deduction", {
    program: "def f(n):\n    return n % 7",
    input: "4242",
  });
  expect((await rate([...times(6, task.output), "1", "2"])).reward).toBe(0.25);
});

test("at any chance rate and number of attempts, guessing is paid less than one time in twenty", () => {
  for (const rate of [0.001, 0.01, 0.1, 0.25, 0.5, 0.9]) {
    const paid = values(8).reduce(
      (sum, _, i) => sum + (couldBeLuck(i + 1, 8, rate) ? 0 : binomial(i + 1, rate)),
      0,
    );
    expect(paid).toBeLessThan(0.05);
  }
  expect([couldBeLuck(128, 256, 0.5), couldBeLuck(150, 256, 0.5)]).toEqual([true, false]);
});
