import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { recordsIn } from "../../clients/cli/export/reading.js";
import { readInstructions } from "../../clients/cli/options/agent.js";
import { encodingFor } from "../../envs/tasks/formats/encodings.js";
import { parseValue, plainValue } from "../../envs/tasks/formats/json-value.js";
import { readRows, streamRows } from "../../envs/tasks/formats/rows.js";
import { decodeStream, decodeText } from "../../envs/tasks/formats/text.js";
import { loadDocuments } from "../../envs/tools/search/documents.js";
import { scratchFolder } from "../scratch.js";

const raw = (text) => Buffer.from(text, "latin1");
const joined = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const TEXT = "a\n5 × 3 €\n上海 😀\n";
const GBK = raw("q\n\xce\xca\xcc\xe2\n");
/** Its last four bytes happen to be valid UTF-8. */
const GBK_LIKE_UTF8 = joined(GBK, raw("\xc4\xa3\xca\xbd"));

async function streamed(bytes, source) {
  const chunks = Readable.from([...bytes].map((byte) => Buffer.of(byte)));
  return (await Readable.from(decodeStream(chunks, source)).toArray()).join("");
}

test.each([
  ["UTF-8", Buffer.from(TEXT), undefined, TEXT],
  ["UTF-8 with a mark, whatever is named", Buffer.from(`\uFEFF${TEXT}`), "gbk", TEXT],
  ["UTF-16 with a mark", Buffer.from(`\uFEFF${TEXT}`, "utf16le"), undefined, TEXT],
  ["big-endian UTF-16 with a mark", Buffer.from(`\uFEFF${TEXT}`, "utf16le").swap16(), undefined, TEXT],
  ["named UTF-16", Buffer.from(TEXT, "utf16le"), "utf-16le", TEXT],
  ["named GBK", GBK_LIKE_UTF8, "GBK", "q\n问题\n模式"],
  ["named Shift-JIS", raw("\x95\x5c\x8e\xa6"), "shift_jis", "表示"],
  ["named Windows-1252", raw("\x80\x93"), "cp1252", "€“"],
])("%s gives its text, whole or as a stream", async (_name, bytes, encoding, text) => {
  expect(decodeText(bytes, { name: "f", encoding })).toBe(text);
  expect(await streamed(bytes, { name: "f", encoding })).toBe(text);
});

test.each([
  [raw("2 \xa1\xc1 3"), undefined, /^f is not UTF-8 text; .*--encoding gbk.*encoding="gbk"/],
  [raw("a\n5 \xd7 3 \x80"), undefined, /^f is not UTF-8/],
  [joined("5 × 3\r\nb\r\n", raw("caf\xe9")), undefined, /^f is not UTF-8/],
  [joined("\uFFFD\n", raw("caf\xe9")), undefined, /^f is not UTF-8/],
  [raw("\xe9"), undefined, /^f is not UTF-8/],
  [GBK_LIKE_UTF8, undefined, /^f is not UTF-8/],
  [joined("\uFEFFa\n", raw("caf\xe9")), "cp1252", /^f is not UTF-8 text; save it as UTF-8$/],
  [GBK, "utf-8", /^f is not UTF-8/],
  [raw("a\n\xce"), "gbk", /^f is not GBK/],
  [Buffer.from("a,b", "utf16le"), undefined, /not a text file.*--encoding utf-16le/],
  [GBK, "klingon", /"klingon" is not a known encoding; use one such as/],
])("bytes that are not in their encoding are refused with the fix: %#", async (bytes, encoding, message) => {
  expect(() => decodeText(bytes, { name: "f", encoding })).toThrow(message);
  await expect(streamed(bytes, { name: "f", encoding })).rejects.toThrow(message);
});

test("the longest path that holds a file names its encoding", () => {
  const choices = ["docs/jp/a=b.txt=shift_jis", "./docs/=big5", "gbk"];
  const files = ["docs/jp/a=b.txt", "docs/c.txt", "docs2/c.txt"];
  expect(files.map((file) => encodingFor(file, choices))).toEqual(["shift_jis", "big5", "gbk"]);
  expect(encodingFor("a.csv", "b.csv=gbk")).toBeUndefined();
});

test("documents follow the same rules of encoding", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "a.txt"), raw("caf\xe9"));
  writeFileSync(join(folder, "b.txt"), GBK);
  const encoding = [`${join(folder, "b.txt")}=gbk`];
  await expect(loadDocuments([folder], { encoding })).rejects.toThrow(/a\.txt is not UTF-8.*--encoding/);
  const documents = await loadDocuments([folder], { encoding: [...encoding, "cp1252"] });
  expect(documents.map(({ text }) => text)).toEqual(["café", "q\n问题"]);
});

test("instructions and files of records follow them too", async () => {
  const path = join(scratchFolder(), "mine.txt");
  writeFileSync(path, GBK);
  expect(await readInstructions(path, ["gbk"])).toBe("q\n问题\n");
  await expect(readInstructions(path)).rejects.toThrow(/mine\.txt is not UTF-8.*--encoding/);
  await expect(recordsIn(path).next()).rejects.toThrow(/mine\.txt is not UTF-8.*--encoding/);
});

const CHAT = [{ role: "user", content: "2 + 2?" }];

test.each([
  { prompt: CHAT, answer: "4" },
  { prompt: CHAT, reward_model: { ground_truth: "4" } },
  { Problem: [{ content: "2 + 2?" }], target: "4" },
  { prompt: CHAT, answer: "4", examples: [{ question: "1 + 1?", answer: "2" }] },
  { input: "2 + 2?", output: "4", steps: [{ text: "Add." }] },
  { question: "2 + 2?", answer: "B", choices: [{ label: "B", text: "4" }] },
])("a file of one row is that row, whatever lists it holds: %j", async (fields) => {
  for (const format of ["jsonl", "yaml"]) {
    expect(await readRows(`${JSON.stringify(fields)}\n`, format)).toEqual([{ kind: "row", line: 1, fields }]);
  }
});

test("what reads as one task and as a list is one task only in JSON Lines", async () => {
  const fields = { input: "2 + 2?", output: "4", examples: [{ input: "1 + 1?", output: "2" }] };
  expect(await readRows(JSON.stringify(fields), "jsonl")).toMatchObject([{ fields }]);
  expect(await readRows(JSON.stringify(fields), "json")).toMatchObject([{ fields: fields.examples[0] }]);
});

test.each(["tasks", "questions", "data"])("rows may stand under %s, each with its line", async (key) => {
  const fields = { prompt: CHAT, answer: "4" };
  const text = `{"instruction": "Be brief", "tags": [1], "${key}": [\n\n${JSON.stringify(fields)},\n7]}`;
  expect(await readRows(text, "json")).toMatchObject([
    { kind: "row", line: 3, fields },
    { kind: "fault", line: 4 },
  ]);
});

test("comment lines, trailing commas and Python's words are read, and the same inside text is kept", async () => {
  const text = "NaN, ] # \u2028// -Infinity";
  const line = `{"a": "${text}", "b": [NaN, -Infinity, Infinity,], "c": 0.10000000000000000001, "__proto__": 1,}`;
  const fields = {
    a: text,
    b: [null, "-Infinity", "Infinity"],
    c: "0.10000000000000000001",
    ["__proto__"]: 1,
  };
  for (const file of [`# a\n${line},\n// b\n${line}`, `[ \n${line},\n  # b\n${line},\n]`]) {
    expect(await readRows(file, "json")).toEqual([2, 4].map((line) => ({ kind: "row", line, fields })));
  }
});

test.each([
  '{"question": "a", "answer": 1 2}',
  '{"question": "a" "answer": 1}',
  '{"question": "\\sqrt 4", "answer": 2}',
  '{"question": "a", "answer": 007}',
  '{"question": "a", "answer": 7 /* or */}',
  '{"question": "a", "answer": 1, "\\u0061nswer": 2}',
  '{"question": "a", "answer": 1}{"question": "b", "answer": 2}',
  "{'question': 'a', 'answer': 1}",
  `{"a": ${"[".repeat(50_000)}${"]".repeat(50_000)}}`,
])("a broken row is a fault, and is never mended: %#", async (line) => {
  expect(await readRows(`{"a": 1}\n${line}`, "jsonl")).toMatchObject([
    { kind: "row" },
    { kind: "fault", line: 2 },
  ]);
});

test("a file cut short anywhere gives no row", async () => {
  const row = JSON.stringify({ prompt: CHAT, answer: 1234 }, null, 1);
  for (const whole of [row, row.replaceAll("\n", ""), `[\n${row}\n]`]) {
    for (let length = 1; length < whole.length; length++) {
      expect(await readRows(whole.slice(0, length), "json")).toMatchObject([{ kind: "fault" }]);
    }
  }
});

test("where a text's pieces end changes no row", async () => {
  const row = '{"question": "a\\"]", "answer": 1}';
  const part = fc.constantFrom(
    ...'{}[]",;\n\r\\#',
    "\r\n",
    "\n\uFEFF",
    "\n// a\n",
    "a,1\n",
    '"a\nb",1\n',
    row,
    `${row}\n`,
  );
  const start = fc.constantFrom(
    ["json", "["],
    ["json", "{\n"],
    ["jsonl", `${row}\n`],
    ["jsonl", ""],
    ["csv", "question,answer\n"],
  );
  // What settles the format and the header is read at once, so the parts come after that much.
  const padding = `${" ".repeat(200)}\n`.repeat(60);
  const property = fc.asyncProperty(
    start,
    fc.array(part, { maxLength: 12 }),
    async ([format, opening], parts) => {
      const [top, rest] = [opening + padding, parts.join("")];
      const rows = [];
      for await (const batch of streamRows([top, ...rest], { format })) rows.push(...batch);
      const places = (found) => found.map(({ cause: _, ...place }) => place);
      expect(places(rows)).toEqual(places(await readRows(top + rest, format)));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test("the quick way to read a clean line agrees with the full one", () => {
  const key = fc.constantFrom('"a"', '"b" ', '"a\\\\"', '"\\":"', '":"');
  const value = fc.constantFrom("1", "1e400", "9007199254740993", "[0.1, 1E-400]", '"\\":"', '{"a":1,"a":1}');
  const object = fc.array(fc.tuple(key, value), { maxLength: 3 });
  const property = fc.property(object, (pairs) => {
    const text = `{${pairs.map((pair) => pair.join(":")).join()}}`;
    const plain = plainValue(text);
    if (plain !== undefined) expect(parseValue(text)).toMatchObject({ kind: "value", value: plain });
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
