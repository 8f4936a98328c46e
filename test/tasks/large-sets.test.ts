import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { loadTaskSet } from "../../envs/tasks/load.js";
import { jsonLines, scratchFiles, tasksOf } from "./files.js";

const save = scratchFiles();
const parquet = (name) => fileURLToPath(new URL(`parquet/${name}.parquet`, import.meta.url));
const row = (n) => ({ question: `Say ${n}.`, answer: String(n) });

test.each(["none", "snappy", "gzip", "zstd", "brotli", "lz4"])(
  "Parquet packed with %s gives the rows that were saved",
  async (codec) => {
    const rows = Array.from({ length: 40 }, (_, n) => ({
      prompt: [
        ...(n % 2 ? [{ role: "system", content: "Be brief." }] : []),
        { role: "user", content: `What is ${n}²?` },
      ],
      reward_model: { ground_truth: String(n * n) },
      note: n % 3 ? null : `note ${n}`,
      tags: [null, [], [n, null]][n % 3],
    }));
    const [set, plain] = [
      await loadTaskSet("a", parquet(codec)),
      await loadTaskSet("b", save("same.jsonl", jsonLines(rows))),
    ];
    expect(tasksOf(set)).toEqual(tasksOf(plain));
    expect([set.digest, set.where(39)]).toEqual([plain.digest, "row 40"]);
  },
);

test("Parquet's numbers keep their digits", async () => {
  expect(tasksOf(await loadTaskSet("mine", parquet("numbers")))).toEqual([
    {
      question: "Which?",
      expected: "9223372036854775807",
      row: {
        unsigned: "18446744073709551615",
        decimal: "-12345678901234567890.05",
        single: 0.1,
        missing: null,
        blob: "<2 bytes>",
      },
    },
  ]);
});

test.each([
  ["cut.parquet", readFileSync(parquet("snappy")).subarray(0, 900), /not a whole Parquet file/],
  ["zeroed.parquet", readFileSync(parquet("snappy")).fill(0, 4, 900), /damaged at or after row 1/],
  ["open.csv", 'question,answer\na,1\n"b,2\nc,3', /past line 3/],
  ["cut.jsonl.gz", gzipSync(jsonLines([row(1), row(2)])).subarray(0, -9), /unexpected end of file/],
])("%s is refused, and no part of it loads", async (name, bytes, cause) => {
  await expect(loadTaskSet("mine", save(name, bytes), { skipBadRows: true })).rejects.toThrow(cause);
});

test("a folder, a glob and a list of shards are the set that one file is", async () => {
  const shards = [
    save("set/part-1.jsonl", jsonLines([row(0)])),
    save("set/part-2.csv.gz", gzipSync("question,answer\nSay 1.,1")),
    save("set/part-10.json", JSON.stringify([row(2)])),
  ];
  const folder = dirname(save("set/README.md", "About."));
  const whole = await loadTaskSet("mine", save("whole.jsonl", jsonLines([0, 1, 2].map(row))));
  for (const source of [folder, `${folder}/part-*`, shards]) {
    const set = await loadTaskSet("mine", source);
    expect([set.digest, set.where(1)]).toEqual([whole.digest, "part-2.csv.gz, line 2"]);
  }
  await expect(loadTaskSet("mine", `${folder}/*.parquet`)).rejects.toThrow(/no file matches/);
  await expect(loadTaskSet("mine", [folder, shards[0]])).rejects.toThrow(/twice/);
});

test("a folder of both training and test files loads with a warning", async () => {
  const [path] = ["train-0", "test-0"].map((name) => save(`both/${name}.jsonl`, jsonLines([row(0)])));
  const warn = vi.fn();
  await loadTaskSet("mine", dirname(path), { warn });
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringMatching(/joins training and held-out files/));
});

/** Many times what is read at once. */
const MANY = Array.from({ length: 600 }, (_, n) => ({
  question: `${n}: "é", [x}\\\n${"😀 word ".repeat(1000)}.`,
  answer: String(n),
}));
const csvOf = (rows) =>
  `Title\nquestion,answer\n${rows.map(({ question, answer }) => `"${question.replaceAll('"', '""')}",${answer}\n`).join("")}`;

test.each(
  [
    ["windows.jsonl", `\uFEFF${jsonLines(MANY).replaceAll("\n", "\r\n")}`, "line 600"],
    ["one-line.json", JSON.stringify(MANY), "line 1"],
    ["indented.json", `// made\n${JSON.stringify(MANY, null, 1)}`, "line 2399"],
    ["wrapped.json", JSON.stringify({ tasks: MANY }), "line 1"],
    ["titled.csv", csvOf(MANY), "line 1201"],
  ].map(([name, text, last]) => [name, last, text]),
)("a large %s gives every row, the last on %s", async (name, last, text) => {
  const set = await loadTaskSet("mine", save(name, text));
  expect(set.size).toBe(MANY.length);
  expect(
    tasksOf(set).every((task, n) => task.question === MANY[n].question && task.expected === MANY[n].answer),
  ).toBe(true);
  expect(set.where(599)).toBe(last);
  set.close();
});

test("a large list that is cut short is refused", async () => {
  const path = save("cut.json", JSON.stringify(MANY).slice(0, -20));
  await expect(loadTaskSet("mine", path)).rejects.toThrow(/cut short/);
});

test("a large set shows its progress, outlives a change to its file, and has no temporary file by name", async () => {
  const path = save("alone/tasks.jsonl", jsonLines(MANY));
  const shares = [];
  vi.stubEnv("TMPDIR", dirname(path));
  const set = await loadTaskSet("mine", path, { progress: (share) => shares.push(share) });
  vi.unstubAllEnvs();
  writeFileSync(path, "gone");
  expect(set.read(599).options.task.expected).toBe("599");
  expect(readdirSync(dirname(path))).toEqual(["tasks.jsonl"]);
  expect(shares).toEqual(shares.toSorted((a, b) => a - b));
  expect(shares.filter((share) => share === 1)).toHaveLength(1);
  set.close();
});

test.each(["repeated", "delta-1.0", "delta-2.0"])(
  "a tiny Parquet file that unpacks to 20 GB is refused before any row is read (%s)",
  async (name) => {
    const progress = vi.fn();
    await expect(loadTaskSet("mine", parquet(name), { progress })).rejects.toThrow(
      /over 8 GiB when unpacked/,
    );
    expect(progress).not.toHaveBeenCalled();
  },
);

test("a set or a row past its limit is refused with the flag that raises it", async () => {
  const limits = { task_set_bytes: 1024 };
  for (const path of [save("bomb.jsonl.gz", gzipSync("\n".repeat(1e6))), parquet("zstd")]) {
    await expect(loadTaskSet("mine", path, { limits })).rejects.toThrow(
      /over 1 KiB when unpacked.*--task-set-bytes/,
    );
  }
  const path = save("long.jsonl", jsonLines([row(0), row("x".repeat(3e6)), row(2)]));
  const options = { limits: { row_bytes: 2 ** 20 } };
  await expect(loadTaskSet("mine", path, options)).rejects.toThrow(
    /line 2: the row is over 1 MiB.*--row-bytes/,
  );
  expect((await loadTaskSet("mine", path, { ...options, skipBadRows: true })).where(1)).toBe("line 3");
});
