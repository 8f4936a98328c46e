import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { audit } from "../../envs/audit/audit.js";
import { startSandbox } from "../../envs/sandbox/start.js";
import { createSelfEvo } from "../../envs/selfevo/environment.js";
import { zerogym } from "../cli/zerogym.js";
import { scratchFolder } from "../scratch.js";

let sandbox;
beforeAll(async () => {
  sandbox = await startSandbox({ workers: 1 });
});
afterAll(() => sandbox.close());

function saved(files) {
  const folder = scratchFolder();
  return Object.entries(files).map(([name, rows]) => {
    writeFileSync(join(folder, name), rows.map((row) => JSON.stringify(row)).join("\n"));
    return join(folder, name);
  });
}

const report = (files) =>
  audit(createSelfEvo({ sandbox }), saved(files), { sandbox, options: {}, examples: 5 });
const places = (entries) =>
  entries.map(({ kind, examples }) => `${kind} ${examples.map(({ where }) => where)}`);

const SOUND = [
  "0",
  "-4, 9",
  "y = 0",
  "\\pm 2",
  "(-\\infty, 3]",
  "(1, 2)",
  "\\frac{1}{2}",
  "x^2 - 1",
  "025",
  "Paris",
].map((answer, n) => ({ question: `Problem ${"abcdefghij"[n]}?`, answer }));
const script = (body) => ({ type: "script", source: `def grade(answer, row):\n    ${body}` });

test("a sound set has no finding", async () => {
  const code = { question: "Write f(n).", grader: { type: "tests", cases: [{ input: "1", output: "2" }] } };
  const choice = { question: "Which?", choices: ["up", "down"], answer: "B" };
  const { rows, findings, warnings } = await report({ "a.jsonl": [...SOUND, code, choice] });
  expect([rows, findings, warnings]).toEqual([12, [], []]);
});

test.each([
  ["does_not_load", { question: "No answer?" }],
  ["cannot_be_graded", { question: "Broken?", answer: "1", grader: script("return 1 / 0") }],
  ["own_answer_unpaid", { question: "Stern?", answer: "1", grader: script("return False") }],
  ["own_solution_unpaid", { question: "Two and two?", answer: "5", solution: "It is \\boxed{4}." }],
  ["corrupted_answer_paid", { question: "Roughly?", answer: "12", tolerance: 50 }],
  [
    "corrupted_answer_paid",
    { question: "Signed?", answer: "-3", grader: script("return answer.lstrip('-') == '3'") },
  ],
  [
    "empty_reply_paid",
    { question: "Write f(n).", grader: { type: "asserts", entry: "f", code: "assert not f(1)" } },
  ],
  ["echo_paid", { question: "Show that it is \\boxed{7}.", answer: "7" }],
  ["bare_value_unpaid", { question: "Left?", answer: "9 (apples)", output_type: "string" }],
  ["formula_paid", { question: "Find $3+4$.", answer: "7", grader: script("return answer in ('7', '3+4')") }],
  ["does_not_load", { question: "Half?", answer: "\\frac{1}{2" }],
  ["duplicate", { question: "Problem  a?", answer: "1" }],
])("a row is found as %s, by its line", async (kind, row) => {
  expect(places((await report({ "a.jsonl": [...SOUND, row] })).findings)).toEqual([`${kind} line 11`]);
});

test("a row in two splits is found, by its column or its file", async () => {
  const [row] = SOUND;
  const byColumn = await report({ "a.jsonl": ["train", "test"].map((split) => ({ ...row, split })) });
  const byFile = await report({ "train.jsonl": SOUND, "test.jsonl": [row] });
  for (const { findings } of [byColumn, byFile])
    expect(findings).toMatchObject([{ kind: "duplicate_across_splits", count: 1 }]);
});

test("the commonest answer's share counts every spelling that it solves", async () => {
  const rows = Array.from({ length: 30 }, (_, n) => ({
    question: `Q${n}?`,
    answer: ["0.5", "0.5", "\\frac12"][n % 5] ?? `${n}`,
  }));
  expect(await report({ "a.jsonl": rows })).toMatchObject({
    commonest: { answer: "0.5", solves: 18, share: 0.6 },
    findings: [{ kind: "commonest_answer", count: 18 }],
  });
});

test("a list that ignores the order asked for is a warning, and a set with no good row still has a report", async () => {
  const ordered = await report({
    "a.jsonl": [{ question: "List the roots in increasing order.", answer: "1, 2", ordered: false }],
  });
  expect([ordered.findings, places(ordered.warnings)]).toEqual([[], ["order_ignored line 1"]]);
  expect(places((await report({ "a.jsonl": [{ question: "?" }] })).findings)).toEqual([
    "does_not_load line 1",
  ]);
});

test("the report shows what was settled, and finds a mark that the options do not read", async () => {
  const rows = [
    { question: 'How many pears? End with "####".', answer: "9 (pears)" },
    { question: "Find the mean and the median.", answer: "4, 2" },
  ];
  const { settled, findings } = await report({ "a.jsonl": rows });
  expect(findings).toEqual([]);
  expect(settled).toEqual(
    expect.arrayContaining([
      { setting: "type: math", count: 2, where: "line 1" },
      { setting: "unit: pears", count: 1, where: "line 1" },
      { setting: "mark: ####", count: 1, where: "line 1" },
      { setting: "ordered: true", count: 1, where: "line 2" },
    ]),
  );
  const settings = { sandbox, options: { answer_format: "boxed" }, examples: 5 };
  const boxed = await audit(createSelfEvo({ sandbox }), saved({ "a.jsonl": rows }), settings);
  expect(places(boxed.findings)).toEqual(["own_mark_unpaid line 1"]);
});

test("the command exits with 1 on a finding", async () => {
  const [sound, leaky] = saved({ "a.jsonl": SOUND, "b.jsonl": [...SOUND, SOUND[0]] });
  expect(await zerogym(["audit", sound])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("No findings"),
  });
  expect(await zerogym(["audit", leaky])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("is also line 1"),
  });
});
