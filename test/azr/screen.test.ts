import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { zerogym } from "../cli/zerogym.js";
import { scratchFolder } from "../scratch.js";
import { type Azr, answer, jsonLines, openAzr } from "./gym.js";
import { proposing } from "./proposing.js";

const UNUSED = { program: "def f(x):\n    spare = 7\n    return x + 1", input: "1" };
const ORDERED = { program: "def f(x):\n    return list(set(x))", input: "[1, 2]" };

let azr: Azr;
beforeAll(async () => {
  azr = await openAzr({ rows: [UNUSED, ORDERED] });
});
afterAll(() => azr.close());

test("unused code and strings never reach the solver", async () => {
  const program = `import json
import math
NOTE = 'SECRET'
def ping(n):
    return pong('SECRET')
def pong(n):
    return ping(n)
class Unused:
    text = 'SECRET'
def f(x: 'SECRET', hint='SECRET') -> 'SECRET':
    a = 'SECRET'
    b = a.upper()
    notes = []
    notes.append('SECRET')
    y = 'SECRET'
    y = math.isqrt(x)
    print('SECRET', y)
    f'SECRET {x}'
    assert x, 'SECRET'
    if 1 > 2:
        return 'SECRET'
    if x < 0:
        raise ValueError('SECRET')
    for i in range(3):
        c = ('SECRET', i)
    return y
    return 'SECRET'`;
  const { task, observation } = await proposing(azr, "deduction", { program, input: "50" });
  expect(task.program).toBe(`import math

def f(x, hint=None):
    y = math.isqrt(x)
    assert x
    if x < 0:
        raise ValueError()
    return y`);
  expect(observation.prompt).not.toContain("SECRET");
});

test.each([
  "def f(xs):\n    same = xs\n    same += [1]\n    return xs",
  "def f(xs):\n    last = xs.pop()\n    return xs",
  "def f(xs):\n    try:\n        first = xs[9]\n    except IndexError:\n        return 'short'\n    return 'long'",
  "def f(xs):\n    total = 3\n    return eval('total + len(xs)')",
  "def f(xs):\n    row = []\n    rows = [row]\n    row.append(xs)\n    return rows",
  "def f(xs):\n    n = 0\n    def add():\n        nonlocal n\n        n += 1\n    add()\n    return n",
  "def f(xs):\n    it = iter(xs)\n    next(it)\n    return [xs for xs in it]",
  "from dataclasses import dataclass\n@dataclass\nclass P:\n    x: int\n    y: int\ndef f(xs):\n    return P(*xs).y",
])("code that acts indirectly is kept: %s", async (program) => {
  expect((await proposing(azr, "deduction", { program, input: "[1, 2]" })).metadata).toMatchObject({
    valid: true,
  });
});

test.each([
  ["list({x, 'b'})", "'a'", false],
  ["list(set(x))", "[1, 2]", false],
  ["set(x).pop()", "[1, 2]", false],
  ["str({1, x})", "2", false],
  ["[n for n in x]", "{1, 2}", false],
  ["list(x.keys() & {1, 2})", "{1: 0, 2: 0}", false],
  ["max(frozenset(x), key=len)", "['ab', 'cd']", false],
  ["sorted(set(x) | {5})", "[2, 1]", true],
  ["({n % 3 for n in x}, len(set(x)), isinstance({1}, set), {frozenset(x): 1})", "[2, 1, 4]", true],
])("%s of %s is valid only if a set's order does not matter", async (value, input, valid) => {
  const { metadata } = await proposing(azr, "deduction", {
    program: `def f(x):\n    return ${value}`,
    input,
  });
  expect(metadata).toMatchObject(valid ? { valid } : { reason: "nondeterministic" });
});

test.each([
  ["[12]", 1],
  ["[3 * 4]", 1],
  ["list(range(12, 13))", 1],
  ["[n * 6 for n in range(2, 3)]", 1],
  ["xs=deque([12])", 1],
  ["[next(n for n in range(99) if scramble(n) == 151)]", 0],
  ["[n for n in range(99) if n * n + 7 == 151]", 0],
  ["[list(map(scramble, range(99))).index(151)]", 0],
  ["[{n * n + 7: n for n in range(99)}[151]]", 0],
  ["[min(range(99), key=lambda n: abs(n * n - 144))]", 0],
  ["[scramble(2) + 1]", 0],
  ["**{'xs': [(r := n if n == 0 or n * n == 144 else r)] for n in range(99)}", 0],
])(
  "the abduction answer %s scores %i, since values are stated and not searched for",
  async (given, score) => {
    const program =
      "from collections import deque\ndef scramble(n):\n    return n * n + 7\ndef f(xs):\n    return scramble(deque(xs)[0])";
    const episode = await azr.reset({ mode: "abduction", task: { program, input: "[-12]" } });
    const { metadata } = await episode.step({ type: "solve", answer: given });
    expect(metadata).toEqual(score ? { verdict: "right" } : { verdict: "wrong", reason: "forbidden_input" });
  },
);

test.each([
  ["Try: def g(v):\n acc = 0\n for w in v: acc += w * w - 3\n return acc", "message_has_program"],
  ["Start with s = 0, then for k in a: do s += k * k - 3, and return s", "message_has_program"],
  ["Note that f([8, 2]) = 62.", "message_has_pairs"],
  ["The rest are 34, 47, 62, 79 and so on: 34 47 62 79 98", "message_has_pairs"],
  ["Add up the squares, less 3 for each. So [1, 2] gives -1.", undefined],
])("the hint %j is refused as %s", async (message, reason) => {
  const program = "def f(xs):\n    total = 0\n    for x in xs:\n        total += x * x - 3\n    return total";
  const inputs = Array.from({ length: 10 }, (_, i) => `[${i + 1}, 2]`);
  expect((await proposing(azr, "induction", { program, inputs, message })).metadata.reason).toBe(reason);
});

const TASK = { mode: "deduction", task: { program: "def f(x):\n    return x + 1", input: "1" } };
const TWO = answer(["output", "2"]);

test.each([
  ["<answer>\n```output\n2\n```", "right"],
  ["<answer>2", "right"],
  [`${TWO} That is my <answer> block.`, "right"],
  ["<think>maybe <answer>2", "no_answer"],
])("a missing closing tag is forgiven outside thinking: %j is %s", async (text, verdict) => {
  expect((await (await azr.reset(TASK)).step(text)).metadata.verdict).toBe(verdict);
});

test("prefilled thinking has to end before an answer counts", async () => {
  const verdictOf = async (text: string) =>
    (await (await azr.reset({ ...TASK, thinking: "prefilled" })).step(text)).metadata.verdict;
  expect([await verdictOf(TWO), await verdictOf(`hm</think>${TWO}`)]).toEqual(["no_answer", "right"]);
});

test.each([
  [
    { task_set: "rows", index: 0 },
    { task_set: "rows", index: 1 },
  ],
  [
    { task: UNUSED, screen: false },
    { task: ORDERED, screen: false },
  ],
])("%j is played as written", async (unused, ordered) => {
  expect((await azr.reset({ mode: "deduction", ...unused })).observation.program).toBe(UNUSED.program);
  const episode = await azr.reset({ mode: "deduction", ...ordered });
  expect((await episode.step({ type: "solve", answer: "[1, 2]" })).reward).toBe(1);
});

test.each([
  [{ task: UNUSED }, { task: ORDERED }],
  [
    { task_set: "rows", index: 0, screen: true },
    { task_set: "rows", index: 1, screen: true },
  ],
])("%j is screened", async (unused, ordered) => {
  expect((await azr.reset(unused)).observation.program).not.toContain("spare");
  await expect(azr.reset(ordered)).rejects.toMatchObject({ details: { reason: "nondeterministic" } });
});

test.each([
  [0, "deduction", ["7", "1", "'2'", "spare", "1 + 1"]],
  [0, "abduction", ["7", "", "spare", "f(0)", "next(n for n in range(9) if f(n) == 2)"]],
  [1, "deduction", ["[2, 1]", "{1, 2}", "(1, 2)"]],
  [1, "abduction", ["[1]", "[1, 2, 3]"]],
])("unscreened row %i pays no wrong answer in %s", async (index, mode, answers) => {
  for (const given of answers) {
    const episode = await azr.reset({ task_set: "rows", index, mode });
    expect([given, (await episode.step({ type: "solve", answer: given })).score]).toEqual([given, 0]);
  }
});

test("an audit names the rows that give their answer away, and those that the screen would change", async () => {
  const file = join(scratchFolder(), "leaky.jsonl");
  const leaky = { program: "def f(x):\n    note = 'it gives 1251'\n    return x * 3", input: "417" };
  const hinted = { program: leaky.program, inputs: ["417", "418"], message: "So f(418) = 1254." };
  const sound = { program: "def f(x):\n    return -x", input: "417" };
  writeFileSync(file, jsonLines([leaky, hinted, UNUSED, ORDERED, sound]));
  const { findings, warnings } = JSON.parse((await zerogym(["audit", file, "--json"])).stdout);
  expect([...findings, ...warnings].map(({ kind, count }) => [kind, count])).toEqual([
    ["answer_shown", 2],
    ["unused_code", 2],
    ["fails_screen", 1],
  ]);
});

test("an induction solver is told which modules it may import", async () => {
  expect((await azr.reset({ mode: "induction", level: 0 })).observation.prompt).toMatch(
    /import only: .*itertools/,
  );
});
