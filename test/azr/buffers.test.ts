import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { referencePositions, solverPosition } from "../../envs/azr/buffers/draws.js";
import type { JsonObject } from "../../envs/core/json.js";
import { Random } from "../../envs/core/random.js";
import { type Azr, answer, jsonLines, openAzr } from "./gym.js";

const adding = (n: number, mode?: string) => ({
  mode,
  program: `def f(x):\n    return x + ${n}`,
  input: "1",
});
const PAIRS = { program: "def f(x):\n    return -x", inputs: ["1", "2"], message: "Mind the sign." };

// Two gyms on one store stand for replicas. Only the second allows `colorsys`.
const data = mkdtempSync(join(tmpdir(), "zerogym-buffers-"));
let azr: Azr;
let replica: Azr;
beforeAll(async () => {
  azr = await openAzr({ data, rows: [adding(5), adding(6)] });
  replica = await openAzr({ data, sandbox: { allowImports: ["colorsys"] } });
});
afterAll(async () => {
  await Promise.all([azr.close(), replica.close()]);
  rmSync(data, { recursive: true, force: true });
});

let made = 0;
async function fresh() {
  return (await azr.client.call("create_buffer", { buffer: `b${made++}` })).version.buffer;
}
const commit = (buffer: string, parent_version: number, tasks: JsonObject[], on = azr) =>
  on.client.call("commit", { buffer, parent_version, tasks });

test("a new buffer holds the identity function in each mode, and making it again changes nothing", async () => {
  const buffer = await fresh();
  const { tasks, version } = await azr.client.call("export_buffer", { buffer });
  expect(version).toMatchObject({ version: 0, sizes: { deduction: 1, abduction: 1, induction: 1 } });
  expect(tasks[0]).toMatchObject({ input: "'Hello World'", output: "'Hello World'" });
  const next = await commit(buffer, 0, [adding(1)]);
  expect(await azr.client.call("create_buffer", { buffer })).toEqual({ version: next.version });
});

test("the same tasks in any order, and however often, give the same digest", async () => {
  const tasks = [adding(1), adding(2, "abduction"), PAIRS, { ...adding(1), input: "0 + 1" }, adding(3)];
  const forward = await commit(await fresh(), 0, tasks);
  const backward = await commit(await fresh(), 0, [adding(3), ...tasks.toReversed()]);
  const other = await commit(await fresh(), 0, tasks.slice(0, 4));
  expect(forward).toMatchObject({ accepted: 5, duplicates: 1, version: { added: 6 } });
  expect(backward.version.digest).toBe(forward.version.digest);
  expect(other.version.digest).not.toBe(forward.version.digest);
});

test("a repeat gets the first answer, and other tasks on a stale parent are a conflict", async () => {
  const buffer = await fresh();
  const first = await commit(buffer, 0, [adding(1), adding(2)]);
  expect(await commit(buffer, 1, [adding(2)])).toMatchObject({
    duplicates: 1,
    version: { version: 2, added: 0 },
  });
  expect(await commit(buffer, 0, [adding(2), adding(1)])).toEqual(first);
  await expect(commit(buffer, 0, [adding(1)])).rejects.toMatchObject({
    code: "CONFLICT",
    details: { latest_version: 2 },
  });
  await expect(commit(buffer, 3, [])).rejects.toMatchObject({ code: "NOT_FOUND" });
});

test("replicas that race agree on one commit", async () => {
  const buffer = await fresh();
  const [left, right] = await Promise.all([azr, replica].map((on) => commit(buffer, 0, [adding(1)], on)));
  expect(left).toEqual(right);
  const results = await Promise.allSettled(
    [azr, replica].map((on, i) => commit(buffer, 1, [adding(10 + i)], on)),
  );
  const ends = results.map((result) => (result.status === "fulfilled" ? "won" : result.reason.code));
  expect(ends.sort()).toEqual(["CONFLICT", "won"]);
  const content = (n: number) => jsonLines([adding(n)]);
  await Promise.all(
    [azr, replica].map((on, i) => on.client.call("import_buffer", { buffer, content: content(20 + i) })),
  );
  const { version } = await azr.client.call("buffer_stats", { buffer });
  expect(version).toMatchObject({ version: 4, sizes: { deduction: 5 } });
});

test("a commit refuses invalid tasks by their place and keeps the rest", async () => {
  const tasks = [
    { ...adding(1), output: "3" },
    adding(2),
    { program: 5 },
    { ...adding(3), input: "'a'" },
    { ...PAIRS, mode: "deduction" },
  ];
  const { accepted, refused } = await commit(await fresh(), 0, tasks);
  expect(accepted).toBe(1);
  expect(refused.map(({ index, reason }) => [index, reason])).toEqual([
    [0, "output_mismatch"],
    [2, "malformed"],
    [3, "exception"],
    [4, "malformed"],
  ]);
});

test("a branch starts from an old version and leaves its origin alone", async () => {
  const buffer = await fresh();
  const { version } = await commit(buffer, 0, [adding(1)]);
  const latest = await commit(buffer, 1, [adding(2)]);
  const request = { buffer, version: 1, name: `${buffer}-side` };
  const branch = await azr.client.call("branch", request);
  expect(branch.version).toEqual({ ...version, buffer: request.name });
  expect(await azr.client.call("branch", request)).toEqual(branch);
  expect(await commit(request.name, 1, [adding(2), adding(3)])).toMatchObject({ duplicates: 0 });
  await expect(azr.client.call("branch", request)).rejects.toMatchObject({ code: "CONFLICT" });
  expect((await azr.client.call("buffer_stats", { buffer })).version).toEqual(latest.version);
});

test("import reads the paper's rows and CRUXEval's, runs them again, and refuses by line", async () => {
  const content = [
    `\uFEFF${JSON.stringify({ snippet: "import math\ndef f(x):\n    return [math.inf] * x", input: "x=2", output: "[inf, ...", imports: ["import math"] })}`,
    "",
    JSON.stringify({
      code: "def f(a, b):\n    return {a: b}",
      input: "(1, 2),\n2**60",
      output: "",
      id: "sample_1",
    }),
    '{"code": "cut',
    JSON.stringify({
      snippet: PAIRS.program,
      inputs: PAIRS.inputs,
      outputs: ["?", "?"],
      message: "m",
      imports: [],
    }),
    JSON.stringify({ code: "def f(x):\n    print(x)", input: "1" }),
    JSON.stringify({ question: "2 + 2?" }),
  ].join("\r\n");
  const { accepted, refused } = await azr.client.call("import_buffer", { buffer: "imported", content });
  expect(accepted).toBe(3);
  expect(refused.map(({ index, reason }) => [index, reason])).toEqual([
    [4, "malformed"],
    [6, "returns_none"],
    [7, "malformed"],
  ]);
  const { tasks } = await azr.client.call("export_buffer", {
    buffer: "imported",
    mode: "deduction",
    offset: 1,
  });
  expect(tasks.map((task) => task.output).sort()).toEqual(["[inf, inf]", "{(1, 2): 1152921504606846976}"]);
});

test("a file with no rows makes no buffer", async () => {
  await expect(azr.client.call("import_buffer", { buffer: "none", content: "a,b\n1,2" })).rejects.toThrow(
    /JSON Lines/,
  );
  await expect(azr.reset({ buffer: "none" })).rejects.toMatchObject({ code: "NOT_FOUND" });
});

test("a large YAML file is refused with the format to use", async () => {
  const content = "- program: 'def f(x): return x'\n  input: '1'\n".repeat(4000);
  await expect(azr.client.call("import_buffer", { buffer: "large", content })).rejects.toMatchObject({
    code: "TOO_LARGE",
    message: expect.stringMatching(/JSON Lines/),
  });
});

test("resets that are sent together draw what each draws alone, and fail alone", async () => {
  const [buffer, other] = [await fresh(), await fresh()];
  await commit(
    buffer,
    0,
    [1, 2, 3, 4, 5, 6].map((n) => adding(n)),
  );
  const draws = Array.from({ length: 24 }, (_, seed) => async () => {
    const options = {
      buffer: [buffer, other, buffer, "absent"][seed % 4],
      role: seed % 3 ? "solve" : "propose",
    };
    return azr.reset(options, seed).then(
      (episode) => episode.observation.prompt,
      (error) => error.code,
    );
  });
  const alone = [];
  for (const draw of draws) alone.push(await draw());
  expect(await Promise.all(draws.map((draw) => draw()))).toEqual(alone);
  expect(new Set(alone).size).toBeGreaterThan(8);
  expect(alone.filter((one) => one === "NOT_FOUND")).toHaveLength(6);
});

test("an export, read in pages, imports again as the same version", async () => {
  const buffer = await fresh();
  const { version } = await commit(buffer, 0, [adding(1), adding(2, "abduction"), PAIRS]);
  const tasks = [];
  for (const offset of [0, 3, 6]) {
    const page = await azr.client.call("export_buffer", { buffer, offset, limit: 3 });
    expect(page.total).toBe(7);
    tasks.push(...page.tasks);
  }
  const copy = await azr.client.call("import_buffer", { buffer: "copy", content: jsonLines(tasks) });
  expect(copy).toMatchObject({ refused: [], duplicates: 3, version: { digest: version.digest } });
});

test("an episode pins a version, which later commits do not change", async () => {
  const buffer = await fresh();
  const { version } = await commit(buffer, 0, [adding(1), adding(2)]);
  const play = (options: JsonObject) =>
    Promise.all([0, 1, 2, 3].map((seed) => azr.reset({ buffer, ...options }, seed)));
  const before = await play({});
  await commit(buffer, 1, [adding(3), adding(4)]);
  const after = await play({ buffer_version: 1 });
  expect(before[0]?.spec).toMatchObject({
    options: { buffer, buffer_version: 1 },
    digests: { buffer: version.digest },
  });
  expect(after.map((episode) => episode.observation)).toEqual(before.map((episode) => episode.observation));
});

test("solvers draw half from the newest commit and half from the newest 16,384 tasks", () => {
  const pinned = {
    buffer: "b",
    version: 9,
    digest: "",
    sizes: { deduction: 1e9 },
    earlierSizes: { deduction: 1e9 - 10 },
  };
  const random = new Random(0);
  const ages = Array.from({ length: 4000 }, () => 1e9 - solverPosition(random, pinned, "deduction"));
  expect(ages.filter((age) => age <= 10).length / ages.length).toBeCloseTo(0.5, 1);
  expect(Math.min(...ages)).toBe(1);
  expect(Math.max(...ages)).toBeGreaterThan(16_000);
  expect(Math.max(...ages)).toBeLessThanOrEqual(16_384);
  expect(new Set(referencePositions(random, pinned, "deduction", 6)).size).toBe(6);
});

test("a task that needs an import which this server lacks is not drawn, and its replay is an error", async () => {
  const buffer = await fresh();
  const task = { program: "import colorsys\ndef f(x):\n    return colorsys.rgb_to_hsv(x, x, x)", input: "1" };
  expect((await commit(buffer, 0, [task, adding(1)], replica)).refused).toEqual([]);
  const options = { buffer, mode: "abduction" };
  const drawn = await Promise.all([0, 1, 2, 3, 4, 5].map((seed) => replica.reset(options, seed)));
  const episode = drawn.find(({ observation }) => observation.prompt.includes("colorsys"));
  expect((await episode?.step({ type: "solve", answer: "1" }))?.reward).toBe(1);
  expect((await azr.reset(options, episode?.seed)).observation.prompt).not.toContain("colorsys");
  await expect(azr.client.replay(await episode?.record())).rejects.toMatchObject({
    details: { reason: "forbidden_import" },
  });
});

test("records replay on a server that has neither the buffer nor the task set", async () => {
  const buffer = await fresh();
  await commit(buffer, 0, [adding(1), adding(2), PAIRS]);
  const bare = await openAzr();
  try {
    for (const source of [{ buffer }, { task_set: "rows" }]) {
      for (const [role, mode] of [
        ["solve", "abduction"],
        ["propose", "deduction"],
        ["propose", "induction"],
      ]) {
        const episode = await azr.reset({ ...source, role, mode, attempts: 1 });
        await episode.step(answer(["python", adding(1).program], ["input", "1"]));
        if (!episode.done) await episode.step({ type: "attempts", completions: ["<answer>2</answer>"] });
        expect(await bare.client.replay(await episode.record())).toMatchObject({ confirmed: true });
      }
    }
  } finally {
    await bare.close();
  }
});

test.each(["", "../up", "a b", "x".repeat(129)])("%j is not a buffer's name", async (buffer) => {
  await expect(azr.client.call("create_buffer", { buffer })).rejects.toMatchObject({
    code: "INVALID_REQUEST",
  });
});
