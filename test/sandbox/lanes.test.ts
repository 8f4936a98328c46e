import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { CallJob } from "../../envs/sandbox/sandbox.js";
import { body, useSandbox, value } from "./sandboxes.js";

const both = useSandbox({ workers: 1 });
const forks = useSandbox({ lanes: "fork" });

/** Gives the share of jobs that the reused worker ran. */
async function expectLanesAgree(jobs: CallJob[]): Promise<number> {
  const before = both().stats().reused_runs;
  const [left, right] = await Promise.all(
    [both(), forks()].map((sandbox) => Promise.all(jobs.map((job) => sandbox.call(job)))),
  );
  for (const [index, job] of jobs.entries()) expect(left[index], JSON.stringify(job)).toEqual(right[index]);
  expect(forks().stats().reused_runs).toBe(0);
  return (both().stats().reused_runs - before) / jobs.length;
}

test.each([
  ["math.pi = 3", "math.pi > 3"],
  ["del math.pi", "math.pi > 3"],
  ["for math.pi in [3]: pass", "math.pi > 3"],
  ["vars(math)['pi'] = 3", "math.pi > 3"],
  ["__builtins__['len'] = lambda x: 0", "len('a') == 1"],
  ["print.__self__.len = lambda x: 0", "len('a') == 1"],
  ["Counter.total = lambda self: 0", "Counter('a').total() == 1"],
  ["functools.wraps(len)(Counter.total)", "'total' in repr(Counter.total)"],
  ["typing.sys.setrecursionlimit(60)", "(g := lambda n: n == 0 or g(n - 1))(500)"],
  ["t = type(type(1)); t('A', (Fraction,), {'__del__': lambda s: 0})", "Fraction(1) == 1"],
  [
    "List[Union[str, int]]",
    "repr(List[Union[int, str]]).count('int, str') + repr(List[Union[int, str]]).count('int | str') == 1",
  ],
  ["global kept; kept = 1", "'kept' in str(attempt(lambda: kept))"],
])("the next run does not see `%s`", async (change, check) => {
  const prelude = `import functools, math, typing
from collections import Counter
from fractions import Fraction
from typing import List, Union
def attempt(g):
    try: return g()
    except NameError as error: return error
`;
  const [changed, next] = await Promise.all(
    [body(change, "return 0"), body(`return ${check}`)].map((program) =>
      both().call({ program: prelude + program, input: "0" }),
    ),
  );
  expect([changed, next]).toEqual([value("0"), value("True")]);
});

test.each([
  ["re.I | 4096", "[repr(type(re.I | 4096)), re.I | 4096 is re.I | 4096, repr(re.I | 4096), int(~re.I)]"],
  ["re.compile('(' * 150 + ')' * 150)", "deep(400, lambda: re.compile('(' * 150 + ')' * 150))"],
  ["re.compile('(' * 150 + ')' * 150)", "deep(900, lambda: re.compile('(' * 150 + ')' * 150))"],
  ["re.compile('a+b')", "room(lambda: re.compile('a+b'))"],
  ["Counter(range(3))", "room(lambda: Counter(range(3)))"],
])("after `%s`, a run gives what it gives in a fresh fork (%#)", async (change, check) => {
  const prelude = `import re
from collections import Counter
def deep(n, g):
    try: return deep(n - 1, g) if n else bool(g())
    except RecursionError: return False
def room(g):
    return next(n for n in range(1000, 0, -1) if deep(n, g))
`;
  expect(await both().call({ program: prelude + body(change), input: "0" })).toEqual(value("None"));
  await expectLanesAgree([{ program: prelude + body(`return ${check}`), input: "0" }]);
});

test("a program's own state starts fresh on each run", async () => {
  const program =
    "seen = []\ndef f(x, kept=[]):\n    seen.append(x)\n    kept.append(x)\n    return seen + kept";
  const outcomes = await Promise.all(["1", "2"].map((input) => both().call({ program, input })));
  expect(outcomes).toEqual([value("[1, 1]"), value("[2, 2]")]);
});

test.each([
  body("return ('{0.__na' + 'me__}').format(f)"),
  body("return str.format_map('{a:{b.real}}', {'a': 1, 'b': 2})"),
  body("return list(map(x.format, [f]))"),
  body("return '{0.__code__.co_name}'.format(f)"),
  body("return (c for c in x).gi_frame.f_lineno"),
  body("return type('A', (), {}) is None"),
  body("return list(map(type, x)) == []"),
  body("match f:", "  case object(__name__=name): return name"),
  `from typing import *\n${body("return x")}`,
  `def g():\n  try: yield\n  finally: pass\n${body("return next(g())")}`,
])("code that could reach shared state runs in a fork (%#)", async (program) => {
  expect(await expectLanesAgree([{ program, input: "'a'" }])).toBe(0);
});

test("nothing that shareable code can name leads to a module's or a class's mutable state", async () => {
  const source = `
import builtins, collections, sys, types
sharing = sys.modules["worker.analysis.sharing"]
todo = [getattr(builtins, name) for name in sharing.BUILTINS] + [sys.modules[name] for name in sharing.MEMBERS]
seen = {}
for depth in range(4):
    seen.update({id(item): item for item in todo})
    found = [getattr(item, name, None) for item in todo for name in sharing.ATTRIBUTES]
    todo = list({id(item): item for item in found if id(item) not in seen}.values())
mutable = (list, dict, set, bytearray, collections.deque, types.GeneratorType, types.FrameType)
modules = {item.__name__ for item in seen.values() if isinstance(item, types.ModuleType)}
print(len(seen) > 500, [item for item in seen.values() if isinstance(item, mutable)], modules - set(sharing.MEMBERS))`;
  expect((await both().script({ language: "python", source, seed: 0 })).stdout).toBe("True [] set()\n");
});

test("both lanes have the same limits on recursion and digits", async () => {
  const programs = [
    body("try: return f(x + 1)", "except RecursionError: return x"),
    body("return f(x)"),
    body("return len(str(10 ** 4299)), len(str(10 ** 4300))"),
    body("return type(x) == int, str(type(x))"),
  ];
  await expectLanesAgree(programs.flatMap((program) => Array(3).fill({ program, input: "0" })));
});

test("a computed template that reads no attribute runs in the reused worker, as it does in a fork", async () => {
  const inputs = ["'{}.{k:>{}.1f}'", "'{0[0]}'", "'{'", "'{9}'", "'{} }'"];
  const program = body("return x.format('ab', 5, k=1.25)");
  expect(await expectLanesAgree(inputs.map((input) => ({ program, input })))).toBeGreaterThan(0.5);
});

test("the order of a constant set does not depend on what a worker ran before", async () => {
  const sets = Array.from({ length: 30 }, (_, n) => `{${[..."abcd"].map((letter) => `'${letter}x${n}'`)}}`);
  const jobs = sets.flatMap((set) =>
    [1, 2].map((n) => ({ program: body(`return ${n}, list(${set})`), input: "0" })),
  );
  await expectLanesAgree(jobs);
});

test("random programs give the same result in both lanes", async () => {
  const { expression } = fc.letrec<{ expression: string }>((tie) => {
    const e = tie("expression");
    const fill = (...forms: string[]) =>
      fc.tuple(fc.constantFrom(...forms), e, e).map(([form, a, b]) => form.replace("A", a).replace("B", b));
    return {
      expression: fc.oneof(
        { maxDepth: 3, depthSize: "small" },
        fc.constantFrom(
          "x",
          "y",
          "0",
          "3",
          "-1.5",
          "'ab c'",
          "b'z'",
          "[2, 1]",
          "{'k': 1}",
          "{'pq', 'rs', 'tu'}",
          "f",
        ),
        fill(
          "(A + B)",
          "(A * B)",
          "(A % B)",
          "(A < B)",
          "(A in B)",
          "(A or B)",
          "[A, B]",
          "(A, B)",
          "{A: B}",
        ),
        fill("str(A)", "sorted(A)", "list(A)", "len(A)", "type(A)", "(A)[B]", "(A).count(B)", "(A).pop()"),
        fill("[A for y in B]", "(lambda y: A)(B)", "'{}{!r}'.format(A, B)", "Counter(A)", "math.floor(A)"),
      ),
    };
  });
  const statement = fc
    .tuple(
      fc.constantFrom(
        "y = @",
        "y += @",
        "for y in @: x = y",
        "try: x = @\n    except TypeError as e: x = str(e)",
      ),
      expression,
    )
    .map(([form, filled]) => form.replace("@", filled));
  const job = fc.record({
    program: fc
      .tuple(fc.array(statement, { maxLength: 2 }), expression)
      .map(
        ([lines, last]) =>
          `import math\nfrom collections import Counter\n${body("y = 2", ...lines, `return ${last}`)}`,
      ),
    input: fc.constantFrom("7", "'hello'", "[3, 1, 2]", "dict(a=1)", "range(3)"),
    pure: fc.boolean(),
    guardInput: fc.boolean(),
  });
  expect(await expectLanesAgree(fc.sample(job, { seed: 1, numRuns: 400 }))).toBeGreaterThan(0.8);
});

test.skipIf(!process.env.DATA)(
  "both lanes agree on all outside programs (needs DATA, the data folder)",
  async () => {
    const data = process.env.DATA as string;
    const azr = readdirSync(join(data, "azr")).filter((name) => name.endsWith(".jsonl"));
    const rows = ["cruxeval/tasks.jsonl", ...azr.map((name) => `azr/${name}`)]
      .flatMap((name) => readFileSync(join(data, name), "utf8").trim().split("\n"))
      .map((line) => JSON.parse(line));
    const jobs = rows.flatMap((row) =>
      (row.inputs ?? [row.input]).map((input: string) => ({
        program: row.code ?? row.snippet,
        input,
        pure: true,
      })),
    );
    const share = await expectLanesAgree(jobs);
    console.log(
      `${rows.length} programs, ${jobs.length} runs, ${(100 * share).toFixed(1)}% in the reused lane`,
    );
    expect(share).toBeGreaterThan(0.8);
  },
  600_000,
);
