import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { SelfPlay } from "../../clients/typescript/index.js";
import { MODES } from "../../envs/azr/task.js";
import { packagePath } from "../../envs/core/package-root.js";
import { type Azr, answer, openAzr } from "./gym.js";

const TASK = { program: "def f(x):\n    return x * 2", input: "617" };
const fixture = (release: string, file: string) => packagePath(`test/store/fixtures/${release}/${file}`);

let azr: Azr;
beforeAll(async () => {
  azr = await openAzr({ rows: [TASK] });
});
afterAll(() => azr.close());

async function recordOf(options, seed = 0) {
  const episode = await azr.reset(options, seed);
  await episode.step("<answer>1234</answer>");
  return episode.record();
}

test("a record holds its task once", async () => {
  const solver = await recordOf({ task_set: "rows", mode: "deduction" });
  expect(solver.task).toEqual({ ...TASK, mode: "deduction", output: "1234" });
  expect(solver.embedded).toBeUndefined();
  const proposer = await recordOf({ task_set: "rows", role: "propose", mode: "abduction" });
  expect(proposer.task).toEqual({ mode: "abduction", references: [{ ...TASK, output: "1234" }] });
});

test.each(MODES)(
  "a generated %s episode replays from its task, whatever its seed would draw",
  async (mode) => {
    for (const role of ["solve", "propose"]) {
      const record = await recordOf({ role, mode, references: 1 });
      const reseeded = { ...record, spec: { ...record.spec, seed: 1 } };
      expect(await azr.client.replay(reseeded)).toMatchObject({ confirmed: true });
    }
  },
);

test.each([
  [{ output: "5" }, /output_mismatch/],
  [{ mode: "abduction" }, /its mode is not deduction/],
  [{ program: 5 }, /program/],
])("a record whose task has %j is refused with the cause", async (change, cause) => {
  const record = await recordOf({ task: TASK, mode: "deduction" });
  await expect(azr.client.replay({ ...record, task: { ...record.task, ...change } })).rejects.toThrow(cause);
});

test.each(["4ccec63", "e6a6c17"])(
  "the records of %s play with no buffer and no task set",
  async (release) => {
    const lines = readFileSync(fixture(release, "records.jsonl"), "utf8").trim().split("\n");
    const records = lines.map((line) => JSON.parse(line)).filter(({ spec }) => spec.env.startsWith("azr"));
    expect(records.length).toBeGreaterThan(8);
    for (const record of records) {
      if (record.spec.env === "azr-v2") {
        expect(await azr.client.replay(record)).toMatchObject({ confirmed: true });
      } else {
        const { score } = await azr.client.call("regrade", {
          record,
          env: "azr",
          options: { learnability: "paper" },
        });
        expect(score).toBe(record.score);
      }
    }
  },
);

test.each(["4ccec63", "e6a6c17"])(
  "a run of azr-v1 that %s saved resumes on azr-v2, with a warning",
  async (release) => {
    const data = mkdtempSync(join(tmpdir(), "zerogym-resumed-"));
    cpSync(fixture(release, "buffers.db"), join(data, "buffers.db"));
    const stored = await openAzr({ data });
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    onTestFinished(async () => {
      warn.mockRestore();
      await stored.close();
      rmSync(data, { recursive: true, force: true });
    });
    const state = JSON.parse(readFileSync(fixture(release, "selfplay.json"), "utf8"))["azr-v1"];
    const before = await stored.client.call("export_buffer", { buffer: state.buffer });
    expect(before.version.digest).toBe(state.digest);
    const proposal = answer(["python", TASK.program], ["input", TASK.input]);
    const generate = (prompts) => prompts.map(() => proposal);
    const run = new SelfPlay(stored.client, generate, { state, tasks: 1 });
    await run.iterate();
    expect(run.state()).toMatchObject({ env: "azr-v2", iteration: 2, version: state.version + 1 });
    const after = await stored.client.call("export_buffer", { buffer: state.buffer });
    expect(after.tasks).toEqual(expect.arrayContaining(before.tasks));
    expect(after.total).toBe(before.total + 2);
    await new SelfPlay(stored.client, generate, { state: run.state(), tasks: 1 }).iterate();
    expect(warn.mock.calls).toEqual([[expect.stringMatching(/azr-v1.*azr-v2/)]]);
  },
);
