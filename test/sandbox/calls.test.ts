import { describe, expect, test } from "vitest";
import { body, useSandbox, value } from "./sandboxes.js";

const sandbox = useSandbox();

describe("a result", () => {
  test.each([
    ["[None, True, 2**70, -0.0, 1e999, 1 - 2j]", "[None, True, 1180591620717411303424, -0.0, inf, (1-2j)]"],
    ["'é\\n\\ud800', b'\\xff', (), (1,)", "('é\\n\\ud800', b'\\xff', (), (1,))"],
    [
      "{10, 9, 'b', 'a'}, set(), frozenset({1}), frozenset()",
      "({9, 10, 'a', 'b'}, set(), frozenset({1}), frozenset())",
    ],
    ["{(1, 2): {None: []}}", "{(1, 2): {None: []}}"],
    ["Counter('aab'), defaultdict(list), namedtuple('P', 'x y')(1, 2)", "({'a': 2, 'b': 1}, {}, (1, 2))"],
    ["re.IGNORECASE", "2"],
    ["-(10**9000) - 7", `-1${"0".repeat(8999)}7`],
  ])("%s is written as plain data", async (expression, literal) => {
    const program = `import re\nfrom collections import *\n${body(`return ${expression}`)}`;
    expect(await sandbox().call({ program, input: "0" })).toEqual(value(literal));
  });

  test.each([
    "float('nan')",
    "[range(3)]",
    "f",
    "type('Equal', (), {'__eq__': lambda a, b: True})()",
    "type('Equal', (int,), {'__eq__': lambda a, b: True})(1)",
  ])("%s is not plain", async (expression) => {
    const outcome = await sandbox().call({ program: body(`return ${expression}`), input: "0" });
    expect(outcome.kind).toBe("not_plain");
  });

  test("is not changed by a patched builtin", async () => {
    const program = `import builtins\n${body("builtins.repr = lambda v: '42'", "return x")}`;
    expect(await sandbox().call({ program, input: "1" })).toEqual(value("1"));
  });
});

test("an input may be empty, or have keywords, several lines, a comment and a last comma", async () => {
  const program = "def g(*a, **k):\n    return a, k";
  expect(await sandbox().call({ program, entry: "g", input: "" })).toEqual(value("((), {})"));
  expect(await sandbox().call({ program, entry: "g", input: "(1,\n 2),\nb=')', # c" })).toEqual(
    value("(((1, 2),), {'b': ')'})"),
  );
});

test("a failure names its cause and its line, and no host path or address", async () => {
  const message = async (program: string) => (await sandbox().call({ program, input: "0" })).message;
  expect(await message(body("y = 1", "return {}[y]"))).toBe("KeyError: 1 (line 3)");
  expect(await message("def f(:")).toMatch(/^The program does not parse. SyntaxError: .* \(line 1\)$/);
  expect(await message(body("raise SystemExit(0)"))).toBe("SystemExit: 0 (line 2)");
  expect(await message("f = 1")).toBe("The program does not define a function f.");
  expect(await message("from json import nothing")).toMatch(
    /^ImportError: [^/]*<python>\/json\/__init__.py\) \(line 1\)$/,
  );
  expect(await message(body("raise ValueError(object())"))).toContain("at 0x7f0000000000>");
});

test("the two hash seeds are fixed, and differ", async () => {
  const job = { program: body("return list(set(x))"), input: "'abcdefghijklmnop'" };
  const [a, b, c, d] = await Promise.all(
    ([0, 0, 1, 1] as const).map((hashSeed) => sandbox().call({ ...job, hashSeed })),
  );
  expect([a, c]).toEqual([b, d]);
  expect(a).not.toEqual(c);
});

describe("a guarded input", () => {
  const program = `import math, operator, typing
from collections import deque
from operator import attrgetter
table = [1, 2]
alias = None
class Node:
    def __init__(self, size): self.size = size
def grow(): table.append(3)
def f(x, key=None):
    return x is table or (x.size if isinstance(x, Node) else key(x) if key else x)
alias = f`;
  const call = (input: string) => sandbox().call({ program, input, guardInput: true, pure: true });

  test.each([
    ["list(range(3))", "[0, 1, 2]"],
    ["dict(f=1, id=2)", "{'f': 1, 'id': 2}"],
    ["1, key=lambda id: id < 2", "True"],
    ["[f * 2 for f in 'a b'.split()]", "['aa', 'bb']"],
    ["'{}-{n:>2}'.format(1, n=2)", "'1- 2'"],
    ["table", "True"],
    ["table[:] + [math.floor(2.5)]", "[1, 2, 2]"],
    ["Node(4)", "4"],
    ["deque([1]), list", "[1]"],
  ])("may be %s", async (input, literal) => {
    expect(await call(input)).toEqual(value(literal));
  });

  test.each(["0) or (True", "0)(1", "0), (1", "0) #", "0).real.conjugate(", "1)\nimport os\n(1"])(
    "cannot leave its call with %j",
    async (input) => {
      expect((await call(input)).kind).toBe("syntax");
    },
  );

  test.each([
    "type('Equal', (), {'__eq__': lambda a, b: True})()",
    "__import__('unittest.mock').mock.ANY",
    "setattr(__import__('builtins'), 'isinstance', lambda *a: True)",
    "__builtins__.update(len=lambda x: 0)",
    `open(3, 'w').write('["value", "1"]\\n')`,
    "exit(0)",
    "eval('1')",
    "globals().update(f=lambda x: 1)",
    "(lambda: 0).__globals__",
    "().__class__",
    "(0 for _ in []).gi_frame",
    "'{0.__globals__}'.format(grow)",
    "('{0.__glo' + 'bals__}').format(grow)",
    "'{0:{1.__doc__}}'.format(1, grow)",
    "[0 for Node.size in [1]]",
    "next(n for n in range(9) if f(n) == 5)",
    "alias(1)",
    "typing.sys",
    "operator.attrgetter('__code__')(grow)",
    "attrgetter('__code__')(grow)",
    "grow()",
    "ｅｖａｌ('1')",
  ])("may not be %s", async (input) => {
    expect((await call(input)).kind).toBe("forbidden_input");
  });

  test("cannot change the data that the function reads, early or late", async () => {
    const reads = `table = [1]\n${body("list(x)", "return table")}`;
    for (const input of ["[table.clear()]", "(table.clear() for _ in [0])", "[table := []]"]) {
      expect(await sandbox().call({ program: reads, input, guardInput: true })).toEqual(value("[1]"));
    }
  });
});

describe("a pure program", () => {
  const IMPORTS = "import collections, copy, datetime, functools, heapq, operator, re, statistics, typing\n";
  const call = (program: string) => sandbox().call({ program: IMPORTS + program, input: "'a'", pure: true });

  test.each([
    "id(x) * 0",
    "x or hash(x)",
    "list(map(id, [x]))",
    "x.__hash__()",
    "getattr(x, '__ha' + 'sh__')()",
    "operator.methodcaller('__ha' + 'sh__')(x)",
    "eval('x.__ha' + 'sh__()')",
    "eval('i' + 'd')(x)",
    "eval('id(1)', vars(re))",
    "__builtins__['hash'](x)",
    "print.__self__.id(x)",
    "heapq.nsmallest(2, 'abc', key=print.__self__.id)",
    "__import__('ti' + 'me').time()",
    "typing.sys.modules['time'].perf_counter()",
    "collections._sys.modules['os'].urandom(1)",
    "datetime.datetime.now().year",
    "datetime.date.today().year",
    "statistics.random.choice('ab')",
    "statistics.NormalDist().samples(1)",
    "str(object())",
    "len(f'{f}')",
    "int(('%s' % (c for c in x))[-2], 16) % 2",
    "repr(x.upper)",
  ])("may not return %s", async (expression) => {
    expect((await call(body(`return ${expression}`))).kind).toBe("impure");
  });

  test("cannot hide what it reached by catching the refusal", async () => {
    const program = body("try: datetime.datetime.now()", "except BaseException: pass", "return 1");
    expect((await call(program)).kind).toBe("impure");
  });

  test.each([
    ["impure", body("if not x: import random")],
    ["impure", "from time import time"],
    ["forbidden_import", "import os.path"],
    ["forbidden_import", "from . import x"],
    ["forbidden_import", body("return __import__('o' + 's').sep")],
  ])("is refused as %s for its import (%#)", async (kind, program) => {
    expect((await call(program)).kind).toBe(kind);
  });

  test.each([
    "def f(id, hash=0, time=0, random=0):\n    return len(id)",
    `id = 1\nhash = {}\n${body("return id")}`,
    `class A:\n    def __init__(s): s.id = 1\n${body("return copy.deepcopy([A()])[0].id")}`,
    `import dataclasses\n@dataclasses.dataclass(frozen=True)\nclass A:\n    id: 'int'\n${body("return len({A(1), A(1)})")}`,
    `import enum, fractions\nE = enum.Enum('E', 'a')\n${body("return len({(E.a, fractions.Fraction(1, 3))})")}`,
    `import difflib, json, queue\n${body("return len(json.dumps([], indent=1)) - 1 + queue.Queue().qsize()")}`,
    body("print(map(str, x))", "return 1"),
    body("try: [].index(f)", "except ValueError: return 1"),
    body("return (datetime.date(2020, 1, 2) - datetime.date(2020, 1, 1)).days"),
    `${body("return 1")}if __name__ == '__main__':\n    input()`,
  ])("that is honest is not refused (%#)", async (program) => {
    expect(await call(program)).toEqual(value("1"));
  });
});

describe("inspection", () => {
  test("strips comments, docstrings and bare strings, and runs nothing", async () => {
    const program = `"""a"""\nwhile True: "b"\ndef f(x, *y, z=1):  # c\n    'd'\n    x += "#e"\n    'f'\n    return x`;
    expect(await sandbox().inspect(program)).toMatchObject({
      stripped: "while True:\n    pass\n\ndef f(x, *y, z=1):\n    x += '#e'\n    return x",
      parameters: 3,
    });
  });

  test.each([
    ["def f(): pass", 0],
    ["f = lambda a, b: a", 2],
    ["def g(x):\n    def f(y): pass", null],
  ])("counts the parameters of f in %j", async (program, parameters) => {
    expect(await sandbox().inspect(program)).toMatchObject({ parameters });
  });

  test("gives one shape to programs that differ only in names and constants", async () => {
    const programs = [body("return x + 1"), "def f(y): return y + 'a'", body("return x - 1")];
    const [a, b, c] = await Promise.all(programs.map(async (text) => (await sandbox().inspect(text)).shape));
    expect([a === b, a === c]).toEqual([true, false]);
  });

  test("reports what only the compiler refuses", async () => {
    expect((await sandbox().inspect("return 1")).kind).toBe("syntax");
  });
});
