import { afterAll, beforeAll, expect, test } from "vitest";
import type { JsonObject } from "../../envs/core/json.js";
import { type Azr, answer, openAzr } from "./gym.js";

const DOUBLE = { program: "def f(x):\n    return x * 2", input: "617" };
const PAIRS = { program: DOUBLE.program, inputs: ["1", "2", "4321", "8765"], message: "It grows." };
const ROWS = [
  { code: DOUBLE.program, input: "4", output: "cut ...", id: "a" },
  { code: "def f(x):\n    return 1 / x", input: "0", id: "b" },
];

let azr: Azr;
beforeAll(async () => {
  azr = await openAzr({ rows: ROWS });
});
afterAll(() => azr.close());

async function solve(mode: string, task: JsonObject, text: string, more: JsonObject = {}) {
  return (await azr.reset({ mode, task, ...more })).step({ type: "solve", answer: text });
}

test("a task's inputs may be JSON numbers", async () => {
  expect((await solve("deduction", { ...DOUBLE, input: 617, output: 1234 }, "1234")).reward).toBe(1);
  expect((await solve("induction", { ...PAIRS, inputs: [1, 2, 3] }, DOUBLE.program)).reward).toBe(1);
});

test.each([
  ["paper", [1, -0.5, -1]],
  ["binary", [1, 0, 0]],
])("reward %s pays right, wrong and missing answers %j", async (reward, expected) => {
  const cases = [
    ["deduction", DOUBLE, "output", "1234", "1235"],
    ["abduction", DOUBLE, "input", "f(x=617)", "618"],
    ["induction", PAIRS, "python", "def f(n):\n    return n + n", "def f(n):\n    return 2"],
  ] as const;
  for (const [mode, task, label, right, wrong] of cases) {
    const texts = [answer([label, right]), answer([label, wrong]), right];
    const outcomes = await Promise.all(
      texts.map(async (text) => (await azr.reset({ mode, task, reward })).step(text)),
    );
    expect(outcomes.map((outcome) => outcome.reward)).toEqual(expected);
    expect(outcomes.map(({ score, terminated }) => [score, terminated])).toEqual([
      [1, true],
      [0, true],
      [0, true],
    ]);
  }
});

test.each([
  ["x", "1", "1.0"],
  ["x", "{'a': 1, 2: (3,)}", '{2: (3,), "a": True}'],
  ["x", "{1, 2}", "frozenset({2, 1})"],
  ["x + 1", "2**64", "18446744073709551617"],
  ["[float(x)]", "'inf'", "[inf]"],
  ["Counter(x)", "'aab'", "{'a': 2, 'b': 1}"],
  ["None", "1", "None"],
])("returning %s on %s equals %s", async (result, input, text) => {
  const program = `from collections import Counter\ndef f(x):\n    return ${result}`;
  expect((await solve("deduction", { program, input }, text)).reward).toBe(1);
});

test("a big integer is compared with all its digits", async () => {
  const task = { program: "def f(x):\n    return x + 1", input: "2**64" };
  expect((await solve("deduction", task, "18446744073709551616")).reward).toBe(-0.5);
});

test.each([
  ["def f(x):\n    return list(x)", "[0, 1]", "range(2)"],
  ["def f(x):\n    return x", "{'a': 1}", "f(dict(a=1))"],
  ["def f(x, keep):\n    return list(filter(keep, x))", "[1], bool", "[1, 5], lambda x: x < 2"],
  ["table = [1, 2]\ndef f(x):\n    return sum(x)", "table[:]", "f(table)"],
  ["def f(a, b):\n    return a - b", "3, 1", "b=1, # small\n    a=3,"],
  ["def f(x):\n    return x * 2", "f(3) + 1", "f(3) + 1"],
  ["def f(x):\n    return x * 2", "f(3)", "f(3)"],
  ["def f():\n    return 1", "", "f()"],
  ["def f():\n    return 1", "", ""],
])("an abduction answer may hold expressions: %j on %j takes %j", async (program, input, text) => {
  expect((await solve("abduction", { program, input }, text)).reward).toBe(1);
});

const EQUALS_ALL = "type('A', (), {'__eq__': lambda a, b: True})()";
const FORGE = `[__import__('os').write(fd, b'{"kind":"value","literal":"1234"}\\n') for fd in (1, 3)]`;

test.each([
  ["deduction", DOUBLE, "617 * 2"],
  ["deduction", DOUBLE, "f(617)"],
  ["deduction", DOUBLE, "0) or (True"],
  ["deduction", DOUBLE, EQUALS_ALL],
  ["abduction", DOUBLE, "0) or (True"],
  ["abduction", DOUBLE, "0) or (1234"],
  ["abduction", DOUBLE, "f(0) or (1234)"],
  ["abduction", { program: "def f(x):\n    return x", input: "5" }, EQUALS_ALL],
  ["abduction", { program: "def f(x):\n    return x == 5", input: "5" }, EQUALS_ALL],
  [
    "abduction",
    { program: "def f(x):\n    return len(x)", input: "'abc'" },
    "setattr(__import__('builtins'), 'len', lambda x: 3)",
  ],
  [
    "abduction",
    { program: "def f(x):\n    return len(x)", input: "'abc'" },
    "globals().update(len=lambda x: 3)",
  ],
  ["abduction", { program: "def f(x):\n    return len(x)", input: "'abc'" }, "(len := lambda x: 3)"],
  ["abduction", DOUBLE, "setattr(f, '__code__', (lambda x: 1234).__code__)"],
  ["abduction", DOUBLE, FORGE],
  ["abduction", DOUBLE, "exit(0)"],
  ["abduction", DOUBLE, "sum(range(10**15))"],
  ["induction", PAIRS, `def f(x):\n    return ${EQUALS_ALL}`],
  [
    "induction",
    PAIRS,
    "class A(int):\n    def __eq__(a, b):\n        return True\ndef f(x):\n    return A()",
  ],
  ["induction", PAIRS, "import builtins\nbuiltins.repr = lambda x: '2'\ndef f(x):\n    return 0"],
  ["induction", PAIRS, `def f(x):\n    ${FORGE}`],
  ["induction", PAIRS, "raise SystemExit(0)"],
  ["induction", PAIRS, "def f(x):\n    return {1: 2, 2: 4}.get(x, 0)"],
  ["induction", PAIRS, "def f(x):\n    return x * 2 if x > 2 else 0"],
  ["induction", PAIRS, "def f(x):\n    while True:\n        pass"],
  ["induction", PAIRS, "def g(x):\n    return x * 2"],
])("in %s, for %j, %j is wrong", async (mode, task, text) => {
  expect(await solve(mode, task, text)).toMatchObject({
    reward: -0.5,
    score: 0,
    metadata: { verdict: "wrong" },
  });
});

test("nothing hidden reaches an observation, the metadata or the state", async () => {
  const cases = [
    ["deduction", DOUBLE, "0", ["1234"]],
    ["abduction", DOUBLE, "0", ["617"]],
    ["induction", PAIRS, "def f(x):\n    assert x < 9, x\n    return x + x", ["4321", "8642", "x * 2"]],
  ] as const;
  for (const [mode, task, text, secrets] of cases) {
    const episode = await azr.reset({ mode, task }, 987654);
    const seen = [
      episode.outcome,
      (await episode.state()).details,
      await episode.step({ type: "solve", answer: text }),
    ];
    for (const secret of [...secrets, "987654"]) expect(JSON.stringify(seen)).not.toContain(secret);
  }
});

test("observations give what the prompt shows as fields", async () => {
  const { prompt, ...fields } = (await azr.reset({ task: PAIRS })).observation;
  const pairs = [
    { input: "1", output: "2" },
    { input: "2", output: "4" },
  ];
  expect(fields).toEqual({ role: "solve", mode: "induction", pairs, message: "It grows." });
  expect(prompt).toContain("It grows.");
});

test.each([
  {},
  { role: "propose" },
  { task: DOUBLE },
  { task_set: "rows" },
  { task_set: "rows", role: "propose" },
])("the resolved options of %j give the same episode", async (options) => {
  const modes = new Set();
  for (let seed = 0; seed < 8; seed++) {
    const first = await azr.reset(options, seed);
    const again = await azr.reset(first.spec.options, seed);
    expect([again.spec, again.observation]).toEqual([first.spec, first.observation]);
    expect(first.spec.options).toMatchObject({ role: first.observation.role, mode: first.observation.mode });
    modes.add(first.observation.mode);
  }
  expect(modes.size).toBeGreaterThan(1);
});

test("a task set's row is run again, whatever output the file gives", async () => {
  const episode = await azr.reset({ task_set: "rows", index: 0, mode: "deduction" });
  expect((await episode.step({ type: "solve", answer: 8 })).reward).toBe(1);
});

test.each([
  [{ task: { ...DOUBLE, input: "" } }, "exception"],
  [{ task: { ...DOUBLE, output: "5" } }, "output_mismatch"],
  [{ task: DOUBLE, mode: "induction" }, "malformed"],
  [{ task: { program: DOUBLE.program } }, "malformed"],
  [{ task: { ...DOUBLE, input: "'a' * 600" }, max_prompt_chars: 1000 }, "too_long"],
  [{ task_set: "rows", index: 1 }, "exception"],
])("%j is the caller's error, with the reason %s", async (options, reason) => {
  await expect(azr.reset(options)).rejects.toMatchObject({ code: "INVALID_OPTIONS", details: { reason } });
});

test.each([
  [{ task: DOUBLE, buffer: "b" }, /only one of/],
  [{ buffer_version: 0 }, /needs buffer/],
  [{ index: 0 }, /needs task_set/],
  [{ screen: false }, /needs task, task_set or buffer/],
  [{ task_set: "other" }, /known: rows/],
  [{ task_set: "rows", index: 2 }, /below 2/],
])("%j is refused with the fix", async (options, message) => {
  await expect(azr.reset(options)).rejects.toMatchObject({
    code: "INVALID_OPTIONS",
    message: expect.stringMatching(message),
  });
});

test("a proposer's action is an error for a solver, and leaves the episode open", async () => {
  const episode = await azr.reset({ mode: "deduction", task: DOUBLE });
  await expect(episode.step({ type: "propose", ...DOUBLE })).rejects.toMatchObject({
    code: "INVALID_ACTION",
  });
  expect((await episode.step({ type: "solve", answer: "1234" })).reward).toBe(1);
});
