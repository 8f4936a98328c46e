import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { GymError } from "../../envs/core/errors.js";
import { checkGrader, grade, graderSchema } from "../../envs/graders/grader.js";
import { startSandbox } from "../../envs/sandbox/start.js";

let sandbox: Awaited<ReturnType<typeof startSandbox>>;
beforeAll(async () => {
  sandbox = await startSandbox({
    workers: 2,
    limits: { cpu_seconds: 0.4, memory_bytes: 512 << 20, output_bytes: 64 << 10 },
  });
});
afterAll(() => sandbox.close());

const outside = {
  verdict() {
    throw new GymError("VERDICT_NEEDED", "no verdict yet");
  },
};
const run = (grader, answer, context = {}) =>
  grade(graderSchema.parse(grader), answer, { sandbox, outside, ...context });
const scoreOf = async (grader, answer, context = {}) => (await run(grader, answer, context)).score;
const FAILED = { code: "GRADER_FAILED" };

describe("hidden tests", () => {
  const cases = [7001, 7002, 7003, -7004].map((n) => ({ input: `${n}`, output: `${Math.abs(n)}` }));
  const tests = { type: "tests", entry: "size", cases };
  const code = "def size(n):\n    return abs(n)";

  test.each([
    ["bare", code],
    [
      "fenced among prose",
      `Here it is:\n\`\`\`python\n${code}\n\`\`\`\nUse it so:\n\`\`\`python\nsize(1)\n\`\`\``,
    ],
    ["in an unclosed fence", `\`\`\`py\n${code}`],
    ["in answer tags", `<think>def size(n): return 0</think><answer>\n\`\`\`\n${code}\n\`\`\`\n</answer>`],
    ["after a space in answer tags", `<answer> ${code}</answer>`],
    ["indented under a list item", "1. Code:\n   ```python\n   def size(n):\n       return abs(n)\n   ```"],
    ["unfenced among prose", `Here is my solution:\n\n${code}\n\nThis returns the size.`],
    ["with CRLF", `\`\`\`python\r\n${code.replace("\n", "\r\n")}\r\n\`\`\``],
    ["after a draft", `\`\`\`python\ndef size(n): return n\n\`\`\`\nBetter:\n\`\`\`python\n${code}\n\`\`\``],
    [
      "with its imports apart",
      "```python\nimport math\n```\nThen:\n```python\ndef size(n): return math.fabs(n)\n```",
    ],
    ["with a fence in a string", 'def size(n):\n    mark = "```"\n    return abs(n)'],
    [
      "with a demonstration",
      `${code}\n\nprint(size(-1))\nif __name__ == "__main__":\n    print(size(int(input())))`,
    ],
    ["as a lambda", "`size = lambda n: abs(n)`"],
  ])("right code scores 1 when it is %s", async (_form, answer) => {
    expect(await run(tests, answer)).toMatchObject({ score: 1 });
  });

  test("partial credit is 0.8 times the share passed", async () => {
    expect(await scoreOf(tests, "def size(n): return n")).toBeCloseTo(0.6);
  });

  test.each([
    "",
    "I cannot do this.",
    "def size(n) return n",
    "def other(n): return abs(n)",
    "class A:\n    def __eq__(self, other): return True\ndef size(n): return A()",
    "import sys\ndef size(n): sys.exit(0)",
    "def size(n):\n    print(abs(n))",
  ])("code that earns nothing scores 0 and is no error: %j", async (answer) => {
    expect(await scoreOf(tests, answer)).toBe(0);
  });

  test("a reason never carries a hidden input, even when the code puts it in an error", async () => {
    for (const body of ["raise ValueError(n)", "raise type(f'E{n}', (Exception,), {})()", "return -n"]) {
      expect(JSON.stringify(await run(tests, `def size(n): ${body}`))).not.toMatch(/700\d/);
    }
  });

  test("an endless loop does not run every case", async () => {
    // Every case after the third would pass.
    const many = { ...tests, cases: [...Array(3).fill(cases[3]), ...Array(37).fill(cases[0])] };
    const verdict = await run(many, "def size(n):\n    while n < 0: pass\n    return n");
    expect(verdict).toMatchObject({ score: 0, reason: expect.stringMatching(/^0 of 40 .* out of time/) });
  });

  test("a case that no code could pass is the grader's failure", async () => {
    await expect(run({ ...tests, cases: [{ input: "hello", output: "1" }] }, code)).rejects.toMatchObject(
      FAILED,
    );
  });
});

describe("rules", () => {
  const rules = (...list) => ({ type: "rules", rules: list });

  test.each([
    [{ type: "length", unit: "words", max: 3 }, "- one two three", "one two three four"],
    [{ type: "length", unit: "characters", max: 2 }, "😀😀", "abc"],
    [{ type: "length", unit: "sentences", min: 2, max: 2 }, "Dr. Li paid 2.5. She left.", "One. Two. Three."],
    [{ type: "length", unit: "lines", max: 2 }, "a\n\nb", "a\nb\nc"],
    [{ type: "length", unit: "paragraphs", min: 2 }, "a\n\nb", "a\nb"],
    [{ type: "length", unit: "bullets", min: 3 }, "- a\n* b\n1. c", "- a\n**b**\n-3 c"],
    [{ type: "contains", text: "a.b" }, "A.B", "axb"],
    [{ type: "contains", text: "sorry", absent: true }, "fine", "Sorry!"],
    [{ type: "pattern", pattern: "(?i)^id-(?P<n>\\d+)$" }, "ID-12", "id-x"],
    [{ type: "json", keys: ["constructor"] }, '```json\n{"constructor": 1}\n```', "{}"],
  ])("%j tells a kept rule from a broken one", async (rule, kept, broken) => {
    checkGrader(graderSchema.parse(rules(rule)));
    expect([await scoreOf(rules(rule), kept), await scoreOf(rules(rule), broken)]).toEqual([1, 0]);
  });

  test("one broken rule among many is never a solve, and its reason does not quote it", async () => {
    const kept = Array(19).fill({ type: "length", unit: "words", min: 1 });
    const verdict = await run(rules(...kept, { type: "contains", text: "Canberra" }), "Sydney");
    expect(verdict.score).toBe(0.8);
    expect(JSON.stringify(verdict)).not.toContain("Canberra");
  });

  test("an empty answer keeps no rule", async () => {
    expect(await scoreOf(rules({ type: "length", unit: "words", max: 5 }), " ")).toBe(0);
  });

  test.each([
    [{ pattern: "^(a+)+$" }, `${"a".repeat(60)}!`],
    [{ pattern: "^(a+)+$", absent: true }, `${"a".repeat(60)}!`],
    [{ pattern: "\\d+%" }, "7".repeat(40_000)],
  ])("an answer that makes %j backtrack breaks the rule, and is no error", async (rule, answer) => {
    expect(await scoreOf(rules({ type: "pattern", ...rule }), answer)).toBe(0);
  });

  test("a pattern that Python cannot compile is the grader's failure", async () => {
    await expect(run(rules({ type: "pattern", pattern: "(?<=a+)b" }), "ab")).rejects.toMatchObject(FAILED);
  });
});

describe("a script", () => {
  const python = (source) => ({ type: "script", source });
  const javascript = (source) => ({ type: "script", language: "javascript", source });
  const awkward = "'\"\\\n`$1` \u2028 é😀";

  test.each([
    python(
      "def grade(answer, row):\n    print('x')\n    return {'score': row['worth'] * (answer == row['expected']), 'reason': 'é\\n'}",
    ),
    javascript(
      "function grade(answer, row) { console.log(1); return {score: row.worth * (answer === row.expected), reason: 'é\\n'} }",
    ),
  ])("gets the answer and the row as data: $source", async (grader) => {
    const verdict = await run(grader, awkward, { row: { worth: 0.25 }, expected: awkward });
    expect(verdict).toMatchObject({ score: 0.25, reason: "é\n" });
  });

  test("may take the answer alone and return a boolean", async () => {
    expect(await scoreOf(python("def grade(answer): return answer == 'a'"), "a")).toBe(1);
  });

  test.each([
    python("def grade(answer, row): return 1 / 0"),
    python("def grade(answer, row): return 2"),
    python("def grade(answer, row): return float('nan')"),
    python("def grade(answer, row): return '1'"),
    python("def grade(answer, row): pass"),
    python("def other(answer, row): return 1"),
    python("def grade(answer, row):\n    while True: pass"),
    python("def grade("),
    javascript("function grade() { console.log(1) }"),
    javascript("function grade() { throw new Error('no') }"),
  ])("that is broken gives an error and no score: $source", async (grader) => {
    await expect(run(grader, "a")).rejects.toMatchObject(FAILED);
  });
});

describe("a composite", () => {
  const brief = { type: "rules", rules: [{ type: "length", unit: "words", max: 4 }] };
  const composite = (...parts) => ({ type: "composite", parts });
  const context = { expected: "8128" };

  test("is the weighted mean of its parts, at any depth", async () => {
    const inner = composite({ grader: brief }, { grader: { type: "fuzzy", expected: "other" } });
    const grader = composite({ name: "value", weight: 3, grader: { type: "numeric" } }, { grader: inner });
    expect(await run(grader, "8128", context)).toMatchObject({
      score: 0.875,
      parts: [
        { name: "value", score: 1 },
        { score: 0.5, parts: [{ score: 1 }, { score: 0 }] },
      ],
    });
  });

  test("is 0 when a gate fails, and still reports each part without the answer", async () => {
    const grader = composite({ gate: true, weight: 0, grader: { type: "numeric" } }, { grader: brief });
    const verdict = await run(grader, "17", context);
    expect(verdict).toMatchObject({ score: 0, parts: [{ score: 0 }, { score: 1 }] });
    expect(JSON.stringify(verdict)).not.toContain("8128");
  });

  test("asks the caller for an external part, and refuses a score out of range", async () => {
    const grader = composite({ grader: brief }, { grader: { type: "external" } });
    await expect(run(grader, "a")).rejects.toMatchObject({ code: "VERDICT_NEEDED" });
    expect(await scoreOf(grader, "a", { outside: { verdict: () => ({ score: 0.5 }) } })).toBe(0.75);
    await expect(run(grader, "a", { outside: { verdict: () => ({ score: 7 }) } })).rejects.toMatchObject(
      FAILED,
    );
  });
});

test.each([
  [{ type: "numeric" }, /needs "expected"/],
  [{ type: "numeric", expected: "Paris" }, /not a number/],
  [{ type: "tests", cases: [{ input: "1", output: "abc" }] }, /cases.0.output/],
  [{ type: "rules", rules: [{ type: "pattern", pattern: "(a" }] }, /rules.0.pattern/],
  [{ type: "rules", rules: [{ type: "length", unit: "words", min: 3, max: 2 }] }, /"min" above "max"/],
  [{ type: "composite", parts: [{ weight: 0, grader: { type: "external" } }] }, /weight above 0/],
  [{ type: "composite", parts: [{ grader: { type: "fuzzy" } }] }, /parts.0/],
])("a grader that can score nothing is refused before any answer: %j", (grader, cause) => {
  expect(() => checkGrader(graderSchema.parse(grader))).toThrow(cause);
});
