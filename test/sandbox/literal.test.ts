import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseLiteral, sameLiteral, toLiteral } from "../../envs/sandbox/literals/literal.js";

test.each([
  ["1", "1.0"],
  ["True", "(1+0j)"],
  ["-0.0", "False"],
  ["0x_ff", "2_55"],
  ["9007199254740992", "9007199254740992.0"],
  ["1e999", "float('inf')"],
  ["-inf", 'float("-Infinity")'],
  ["(inf-infj)", "1e999-1e999j"],
  ["'a' \"b\"", "'''\\x61\\142'''"],
  ["'\\U0001F600\\u00e9'", "'😀é'"],
  ["r'\\n'", "'\\\\n'"],
  ["'\\d'", "'\\\\d'"],
  ["b'\\u0041'", "rb'\\u0041'"],
  ["1, 2", "(1,\n 2,)  # pair"],
  ["{1, 1.0, True, 2}", "frozenset({2, 1})"],
  ["set()", "frozenset()"],
  ["{1: 'a', (2,): None, 1.0: 'b'}", "{(2,): None, True: 'b'}"],
  ["{frozenset({1, 2}): []}", "{frozenset([2, 1]): []}"],
])("%s equals %s", (a, b) => {
  expect([sameLiteral(a, b), sameLiteral(b, a)]).toEqual([true, true]);
});

test.each([
  ["9007199254740993", "9007199254740992"],
  ["9007199254740993", "9007199254740993.0"],
  ["[1]", "(1,)"],
  ["(1)", "(1,)"],
  ["{}", "set()"],
  ["'a'", "b'a'"],
  ["'1'", "1"],
  ["None", "0"],
  ["[1, 2]", "[2, 1]"],
  ["{1: 2}", "{2: 1}"],
  ["['a,b']", "['a', 'b']"],
])("%s differs from %s", (a, b) => {
  expect([sameLiteral(a, a), sameLiteral(b, b), sameLiteral(a, b)]).toEqual([true, true, false]);
});

test.each([
  ...[
    "",
    "1 + 1",
    "2 * 3",
    "[0] * 2",
    "'a' + 'b'",
    "f(1)",
    "x",
    "len('a')",
    "f'{1}'",
    "[x for x in [1]]",
    "--1",
  ],
  ...[
    "0) or (True",
    "nan",
    "float('nan')",
    "float('1')",
    "01",
    "1__0",
    "{[1]: 2}",
    "{{1}}",
    "'a\nb'",
    "b'é'",
  ],
  ...["'a' b'b'", "[1,,]", "'\\x1'", "'\\U00110000'", "-True", "set(1)", "true", "1 2", "{1: 2, 3}"],
])("%j is not a literal", (text) => {
  expect(parseLiteral(text)).toBeUndefined();
});

test("deep nesting is refused, and huge literals are read", () => {
  const size = 1 << 20;
  for (const open of ["[", "(", "{", "-(", "frozenset("])
    expect(parseLiteral(open.repeat(size))).toBeUndefined();
  expect(parseLiteral("9".repeat(size))).toBeUndefined();
  const numbers = Array.from({ length: 50_000 }, (_, n) => n);
  expect(sameLiteral(`{${numbers}}`, `{${numbers.toReversed()}}`)).toBe(true);
  expect(sameLiteral(`'${"\\n".repeat(size)}'`, `'''${"\n".repeat(size)}'''`)).toBe(true);
  expect(sameLiteral(`{'${"a".repeat(size)}b'}`, `{'${"a".repeat(size)}c'}`)).toBe(false);
});

/** For each text: null when Python refuses it, else how Python writes its value. */
function readByPython(texts: string[]): (string | null)[] {
  const program = `
import ast, json, sys
def read(text):
    try: return ascii(ast.literal_eval(text.strip(" ")))
    except Exception: return None
print(json.dumps([read(text) for text in json.load(sys.stdin.buffer)]))`;
  const options = { input: JSON.stringify(texts), maxBuffer: 1 << 26 };
  return JSON.parse(execFileSync("python3", ["-W", "ignore", "-c", program], options).toString());
}

test("random and mutated text is read as Python reads it", () => {
  const pieces = [
    ..."[](){},:-+.'\"\\_ 019ejxbru#é",
    "None",
    "True",
    "'a'",
    "set()",
    "1.5",
    "'''",
    "\\x4",
    "0o7",
  ];
  const noise = fc
    .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 7 })
    .map((all) => all.join(""));
  const valid = fc.jsonValue({ maxDepth: 2 }).map(toLiteral);
  const mutated = fc
    .tuple(valid, fc.nat(30), fc.nat(2), fc.constantFrom("", ...pieces))
    .map(([text, at, cut, piece]) => text.slice(0, at) + piece + text.slice(at + cut));
  const texts = fc.sample(fc.oneof(noise, noise, mutated), { seed: 7, numRuns: 30_000 });
  const expected = readByPython(texts);
  const disagreements = texts.filter((text, index) => {
    const written = expected[index];
    if (written?.includes("Ellipsis")) return false;
    return written === null ? parseLiteral(text) !== undefined : !sameLiteral(text, written);
  });
  expect(disagreements).toEqual([]);
  expect(expected.filter((written) => written !== null).length).toBeGreaterThan(3000);
});

test("any text is read without a crash", () => {
  const property = fc.property(fc.string({ unit: "binary" }), (text) => {
    expect(sameLiteral(text, text)).toBe(parseLiteral(text) !== undefined);
  });
  fc.assert(property, { seed: 7, numRuns: 2000 });
});

test("JSON is written as the Python value that it means", () => {
  const written = toLiteral({ a: [null, true, 1.5, 1e21], "'\n": '"\\😀\0', skipped: undefined });
  expect(readByPython([written])).toEqual([
    `{'a': [None, True, 1.5, 1e+21], "'\\n": '"\\\\\\U0001f600\\x00'}`,
  ]);
});
