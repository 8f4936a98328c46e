import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { KeptSets } from "../../envs/tasks/kept-sets.js";
import { loadTaskSet } from "../../envs/tasks/load.js";
import { scratchFolder } from "../scratch.js";
import { jsonLines } from "./files.js";

const PADDING = "x".repeat(2 ** 20);
const rows = (first: number) =>
  Array.from({ length: 9 }, (_, n) => ({
    question: `Say ${n}.`,
    answer: `${first + n}`,
    other: "no",
    note: PADDING,
  }));

let folder: string;
let path: string;
beforeEach(() => {
  folder = scratchFolder();
  path = join(folder, "tasks.jsonl");
  writeFileSync(path, `${jsonLines(rows(1))}\n{"question": "Say nothing."}`);
  vi.stubEnv("TMPDIR", folder);
  return () => vi.unstubAllEnvs();
});

async function load(options = {}, file = path) {
  const warn = vi.fn();
  let wasRead = false;
  const progress = (share: number) => {
    wasRead ||= share > 0 && share < 1;
  };
  const set = await loadTaskSet("mine", file, { keep: true, skipBadRows: true, warn, progress, ...options });
  onTestFinished(() => set.close());
  const last = set.read(8).options.task.expected;
  const train = set.select({ split: "train", test_share: 0.5 }).count;
  return { set, wasRead, seen: [set.digest, set.size, set.where(8), last, train, warn.mock.calls], last };
}

function keptFiles() {
  const kept = new KeptSets(0).folder;
  return readdirSync(kept, { withFileTypes: true }).flatMap((each) =>
    each.isFile() ? [join(kept, each.name)] : [],
  );
}

test("servers that start together or later read a set once, and get the same rows and warnings", async () => {
  const plain = await load({ keep: false });
  const loads = [...(await Promise.all([load(), load(), load()])), await load()];
  expect(loads.filter(({ wasRead }) => wasRead)).toHaveLength(1);
  for (const { seen } of loads) expect(seen).toEqual(plain.seen);

  mkdirSync(join(folder, "copy"));
  copyFileSync(path, join(folder, "copy/tasks.jsonl"));
  expect((await load({}, join(folder, "copy/tasks.jsonl"))).wasRead).toBe(false);
});

test("a kept set outlives no change to its file or options, even one that keeps the size and the time", async () => {
  utimesSync(path, 1000, 1000);
  const before = await load();
  expect((await load({ columns: { expected: "other" } })).last).toBe("no");
  await expect(load({ skipBadRows: false })).rejects.toThrow(/a bad row/);
  await expect(load({ limits: { row_bytes: 1000 } })).rejects.toThrow(/--row-bytes/);
  writeFileSync(path, `${jsonLines(rows(0))}\n{"question": "Say nothing."}`);
  utimesSync(path, 1000, 1000);
  expect([before.last, (await load()).last]).toEqual(["9", "8"]);
});

test("kept sets stay within the limit, and one that is deleted goes on serving", async () => {
  const limits = { task_set_bytes: 20 * 2 ** 20 };
  const first = await load({ limits });
  for (const start of [2, 3]) {
    writeFileSync(path, jsonLines(rows(start)));
    await load({ limits });
  }
  expect(keptFiles()).toHaveLength(2);
  expect((await load({ limits })).wasRead).toBe(false);
  expect(first.set.read(0).options.task.expected).toBe("1");
});

test("a kept set that is damaged, or that others could have written, is read again", async () => {
  const { seen } = await load();
  const [file] = keptFiles();
  truncateSync(file, statSync(file).size - 100);
  expect(await load()).toMatchObject({ wasRead: true, seen });
  chmodSync(new KeptSets(0).folder, 0o777);
  expect(await load()).toMatchObject({ wasRead: true, seen });
});
