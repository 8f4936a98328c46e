import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { readRows } from "../../envs/tasks/formats/rows.js";
import { loadTaskSet } from "../../envs/tasks/load.js";

const folder = mkdtempSync(join(tmpdir(), "task-sets-"));
afterAll(() => rmSync(folder, { recursive: true }));

async function load(file, content) {
  writeFileSync(join(folder, file), content);
  const set = await loadTaskSet("mine", join(folder, file));
  const rows = Array.from({ length: set.size }, (_, index) => set.read(index).fields);
  return { name: set.name, kind: set.kind, digest: set.digest, rows };
}

const BIG = "18446744073709551617";
const ROWS = [
  { question: 'Add "€1", then\nstop; go', expected: BIG },
  { question: "Agent?", expected: "007" },
];
const Q = JSON.stringify(ROWS[0].question);
const CELL = `"${ROWS[0].question.replaceAll('"', '""')}"`;
const CSV = `question,answer\n${CELL},${BIG}\nAgent?,007\n`;
const [A, B] = [`{"question": ${Q}, "answer": ${BIG}}`, '{"question": "Agent?", "answer": "007"}'];

test.each([
  ["clean.jsonl", `${A}\n${B}\n`],
  ["windows.jsonl", `\uFEFF${A}\r\n\r\n${B}`],
  ["names.jsonl", `{"Problem": ${Q}, "Target": ${BIG}}\n{"PROMPT": "Agent?", "Expected Answer": "007"}`],
  ["chat.jsonl", `${A}\n{"prompt": [{"role": "user", "content": "Agent?"}], "answer": "007"}`],
  ["lines.json", `${A}\n${B}`],
  ["list.json", `[\n${A},\n// a comment\n${B},\n]`],
  ["wrapped.json", `{"version": 1, "tasks": [${A}, ${B}]}`],
  ["indented.json", `{\n${A.slice(1, -1)}\n}\n{\n${B.slice(1, -1)}\n}\n`],
  ["clean.csv", CSV],
  [
    "excel.csv",
    `\uFEFFsep=;\r\nMy tasks;\r\n;\r\n"Question"; ANSWER ;\r\n${CELL.replace("\n", "\r\n")};${BIG};\r\n;;\r\nAgent?; 007 ;\r\n`,
  ],
  ["titled.csv", `Questions\n\n${CSV}`],
  ["tabs.tsv", `prompt\texpected\n${CELL}\t${BIG}\nAgent?\t007`],
  ["pandas.csv", `,question,answer\n0,${CELL},${BIG}\n1,Agent?,007`],
  ["utf16.csv", Buffer.from(`\uFEFF${CSV}`, "utf16le")],
  ["fenced.json", `\`\`\`json\n[${A},\n${B}]\n\`\`\`\n`],
  ["fenced.jsonl", `\`\`\`\n${A}\n${B}\n\`\`\``],
  ["joined.json", `[${A}]\n\uFEFF[${B}]`],
  ["folded.json", `{"tasks": [${A},\n${B}]}`],
  ["commented.txt", `// Mine\n${A}\n${B}`],
  ["list.yaml", `# Mine\n- question: ${Q}\n  answer: ${BIG}\n- question: Agent?\n  answer: 007\n`],
  ["wrapped.yml", `tasks:\n  - {question: ${Q}, answer: ${BIG}}\n  - {question: "Agent?", answer: 007}`],
  ["documents.yaml", `question: ${Q}\nanswer: ${BIG}\n---\nquestion: Agent?\nanswer: 007\n---\n`],
  ["fenced.csv", `\`\`\`csv\n${CSV}\`\`\`\n`],
  ["padded.csv", `question , answer\n${CELL} , ${BIG}\n"Agent?" , "007" `],
  ["unnamed.txt", CSV],
])("%s loads as the clean file does, with every digit", async (name, content) => {
  const clean = await load("reference.jsonl", `${A}\n${B}`);
  expect(await load(name, content)).toEqual({
    name: "mine",
    kind: "selfevo",
    digest: clean.digest,
    rows: ROWS,
  });
});

test("a worked solution gives its final answer, and other columns stay", async () => {
  const lines = [
    { question: "a", answer: "9 * 2 = <<9*2=18>>18\n#### 1,800", Level: 2 },
    { problem: "b", solution: "So $\\boxed{\\frac{1}{2}}$." },
  ];
  expect((await load("worked.json", JSON.stringify(lines))).rows).toEqual([
    { question: "a", expected: "1,800", solution: lines[0].answer, Level: 2 },
    { question: "b", expected: "\\frac{1}{2}", solution: lines[1].solution },
  ]);
});

test("a CSV cell holds a grader as JSON, and an empty cell is absent", async () => {
  const csv = 'question,answer,tolerance,grader\na,,,"{""type"":""external""}"\nb,0,0.5,';
  expect((await load("graders.csv", csv)).rows).toEqual([
    { question: "a", grader: { type: "external" } },
    { question: "b", expected: "0", tolerance: 0.5 },
  ]);
});

test("a table that pandas saved by columns is refused with the way to save it", async () => {
  const columns = JSON.stringify({ question: { 0: "a", 1: "b" }, answer: { 0: "1", 1: "2" } });
  await expect(load("columns.json", columns)).rejects.toThrow('to_json(orient="records")');
});

test("an empty cell between tabs keeps its place", async () => {
  const { rows } = await load("gaps.tsv", "note\tquestion\ttopic\tanswer\n\ta\t\t1");
  expect(rows).toEqual([{ note: "", question: "a", topic: "", expected: "1" }]);
});

test("program rows load as an azr set, with their imports at the top once", async () => {
  const lines = [
    { code: "def f(): return 1", input: "", output: "1", id: "s0" },
    {
      snippet: "import re\ndef f(x): return x",
      imports: ["import re", "import math"],
      inputs: ["1"],
      outputs: ["1"],
    },
  ];
  expect(await load("programs.json", JSON.stringify(lines))).toMatchObject({
    kind: "azr",
    rows: [
      { program: lines[0].code, input: "", output: "1", id: "s0" },
      { program: `import math\n${lines[1].snippet}`, inputs: ["1"], outputs: ["1"] },
    ],
  });
});

test.each([
  [
    "a.jsonl",
    `${A}\n\n{"question": "x"\n${B}\n[1]`,
    /2 bad rows:\n {2}line 3: not valid JSON.*\n {2}line 5: a task must/,
  ],
  ["b.jsonl", `${A}\n{"question": "x", "answer": null}`, /line 2: the answer is missing/],
  ["c.jsonl", '{"question": "x", "answer": 1, "target": 2}', /line 1: "answer" and "target" differ/],
  ["d.jsonl", '{"question": "x", "answer": [1]}', /line 1: "expected" must be text/],
  ["e.jsonl", '{"question": "x", "grader": {"type": "numeric"}}', /line 1: grader: .*needs "expected"/],
  ["f.jsonl", '{"code": "def f(x): pass"}', /line 1: the row needs "input"/],
  [
    "g.jsonl",
    `[1]\n${A}\n{"question": "x", "answer": 1, "answer": 2}`,
    /line 1: a task must.*\n.*line 3: .*"answer" twice/,
  ],
  ["a.json", `{"tasks": [\n${A},\n\n{"answer": 1}]}`, /line 4: the question is missing/],
  ["b.json", `[\n${A},\n{"question": oops}]`, /line 3: not valid JSON/],
  ["a.csv", `${CSV}How many?,1,000`, /line 5: the row has more cells/],
  ["b.csv", `${CSV}\n"Open,1\nNext,2`, /line 6: a quote is not closed/],
  ["c.csv", `${CSV}Big?,1.84467E+19`, /line 5: a spreadsheet has rounded/],
  ["d.csv", "question;answer\na;2,5\nb;1.234", /line 3: the answer 1.234 is ambiguous/],
  ["d.tsv", "question\tanswer\na\t1.234\nb\t2,5", /line 2: the answer 1.234 is ambiguous/],
  ["c.json", `[\n{"question": "x,\n"answer": 1},\n${B}]`, /line 2: not valid JSON/],
  ["d.json", `[\n{"question": "x",\n"answer": 1/2},\n${B}]`, /a bad row:\n {2}line 3: not valid JSON/],
  ["e.json", `[${A}]\nThat is all.`, /line 2: not valid JSON/],
  ["ansi.csv", Buffer.from(CSV.replace("€", "\x80"), "latin1"), /ansi\.csv\) is not UTF-8.*--encoding/],
  ["e.csv", "a,1\nb,2", /line 1: no header row/],
  ["f.csv", "question,answer,answer\na,1,2", /line 1: two columns/],
  ["g.csv", 'question,answer\n"Open,1\nNext,2\n"Last",3', /line 2: a quote/],
  ["a.yaml", "- question: a\n  answer: 1\n- question: b", /line 3: the answer is missing/],
  ["b.yaml", "- question: a\n  answer: b: c", /line 2: not valid YAML/],
  ["c.yaml", "- question: a\n  answer: So 2 #### 2", /line 1: YAML reads " #"/],
  ["empty.csv", "question,answer\n", /has no tasks/],
  ["sheet.xlsx", Buffer.from("PK\x03\x04\0\0"), /not a text file/],
])("%s is refused with its place and cause", async (name, content, message) => {
  await expect(load(name, content)).rejects.toMatchObject({
    code: "INVALID_OPTIONS",
    message: expect.stringMatching(message),
  });
});

test("any text gives rows or faults, each on a line that exists", async () => {
  const piece = fc.constantFrom(...'{}[]",:;\n\t -#&*\\', "question", "answer", "1e999", "NaN", A, CSV);
  const text = fc.array(piece, { maxLength: 20, size: "max" }).map((pieces) => pieces.join(""));
  const property = fc.asyncProperty(
    text,
    fc.constantFrom("json", "csv", "yaml", undefined),
    async (content, format) => {
      for (const { line } of await readRows(content, format)) {
        expect(line >= 1 && line <= content.split("\n").length).toBe(true);
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});
