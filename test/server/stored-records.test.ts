import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { play, SCRIPTS, SUM, submit } from "../protocol/scripts.js";
import { testServer } from "../server.js";
import { exportedBy, RELEASES } from "../store/releases.js";

/** Pays `pay` for any step, says `words`, and gives no task. */
const mended = (graderRevision, words, pay = 1, version = 1) => ({
  name: "mended",
  version,
  graderRevision,
  schemas: { options: z.strictObject({}), action: z.never(), observation: z.object({ prompt: z.string() }) },
  reset: (_random, _options, outside) => ({ state: 0, observation: { prompt: outside.task ? "?" : words } }),
  step: () => ({
    state: 0,
    observation: { prompt: words },
    rewardParts: { pay },
    score: 1,
    terminated: true,
  }),
});

let server;
let gym;
beforeAll(async () => {
  server = await testServer({ environments: [mended(2, "Go."), mended(1, "Go.", 1, 3)] });
  gym = server.gym;
});
afterAll(() => server.close());

async function recordOf(script, on = gym) {
  const { episode_id } = await play(on, script);
  await on.call("close", { episode_id });
  return (await on.call("get_record", { episode_id })).record;
}

const attempt = async (name, record) => {
  try {
    return await gym.call(name, { record });
  } catch (error) {
    return { error: error.message };
  }
};

test("every record holds its task, and replays from it under any seed", async () => {
  const generated = { env: "selfevo", seed: 1, options: { family: "arithmetic" }, actions: [] };
  const { task } = await recordOf(generated);
  expect(task).toMatchObject({ question: expect.any(String), grader: { type: "math" } });
  for (const script of [{ ...generated, actions: [submit(task.expected)] }, ...SCRIPTS.slice(1)]) {
    const record = await recordOf(script);
    expect(record.task).toBeDefined();
    const reseeded = { ...record, spec: { ...record.spec, seed: 99 } };
    const same = { confirmed: true, differences: [], spec_differences: [] };
    expect(await gym.call("replay", { record: reseeded })).toEqual(same);
    expect(await gym.call("regrade", { record: reseeded })).toMatchObject({
      total_reward: wasCharged(record) ? 0 : record.return,
    });
  }
});

test("neither a reset, a step nor State shows the task", async () => {
  const options = { task: { question: "Guess.", expected: "987123", row: { secret: "zorvath" } } };
  const start = await gym.call("reset", { env: "selfevo", options });
  const { episode_id } = start;
  const step = await gym.call("step", { episode_id, action: submit("1") });
  const shown = [start.outcome, step, await gym.call("state", { episode_id })];
  expect(JSON.stringify(shown)).not.toMatch(/987123|zorvath/);
  expect((await gym.call("get_record", { episode_id })).record.task.expected).toBe("987123");
});

test("a large task comes back whole from the store", async () => {
  const task = { ...SUM.task, row: { notes: "é\u0001\u0002".repeat(5000) } };
  const record = await recordOf({ env: "selfevo", seed: 1, options: { task }, actions: [submit("4")] });
  expect(record).toMatchObject({ spec: { options: { task } }, task: { row: task.row } });
  expect(await gym.call("replay", { record })).toMatchObject({ confirmed: true });
});

test("a bare name means the newest version, and only an earlier one counts as removed", async () => {
  expect((await gym.call("reset", { env: "mended" })).spec.env).toBe("mended-v3");
  expect((await gym.call("reset", { env: "mended-v1" })).spec.env).toBe("mended-v1");
  const reset = async (env) => gym.call("reset", { env });
  await expect(reset("mended-v2")).rejects.toThrow("was removed; use mended, which means mended-v3");
  await expect(reset("mended-v4")).rejects.toThrow("unknown environment");
});

test("a record of an earlier revision is confirmed by its rewards, and its wording is only noted", async () => {
  const script = { env: "mended-v1", seed: 0, options: {}, actions: [{ text: "a" }] };
  const today = await recordOf(script);
  expect(today.task).toEqual({ prompt: "Go." });
  expect(await gym.call("replay", { record: today })).toMatchObject({ confirmed: true });

  const earlier = await testServer({ environments: [mended(1, "Begin.")] });
  onTestFinished(() => earlier.close());
  const record = await recordOf(script, earlier.gym);
  const found = await gym.call("replay", { record });
  expect(found).toMatchObject({ confirmed: true, spec_differences: [{ path: "grader_revision" }] });
  expect(found.wording_differences.map(({ path }) => path)).toContain("steps.0.observation.prompt");
  const paidMore = { ...record, steps: [{ ...record.steps[0], reward: 2 }] };
  expect(await gym.call("replay", { record: paidMore })).toMatchObject({
    confirmed: false,
    differences: [{ path: "reward" }],
  });
  const sameRevision = { ...record, spec: today.spec };
  expect(await gym.call("replay", { record: sameRevision })).toMatchObject({ confirmed: false, step: 0 });
});

test("an earlier revision's record is not confirmed on another question than its own", async () => {
  const played = await recordOf({ env: "selfevo", seed: 1, options: { family: "arithmetic" }, actions: [] });
  const record = { ...played, task: undefined, spec: { ...played.spec, seed: 2, grader_revision: 0 } };
  expect((await attempt("replay", record)).error).toMatch(/selfevo-v2 at revision 0.*another task/);
});

/** Those releases charged an episode that earned nothing. */
const wasCharged = (record) => record.spec.env === "selfevo-v2" && record.return < 0;

test("an earlier record that paid for a tool before it solved is confirmed by the same total", async () => {
  const call = { type: "use_tool", tool: "calculator", input: "1" };
  const actions = [call, call, { type: "submit", answer: "936" }];
  const today = await recordOf({ env: "selfevo", seed: 0, options: { task_id: "easy-1" }, actions });
  const earlier = (costs) => ({
    ...today,
    spec: { ...today.spec, grader_revision: 1 },
    steps: today.steps.map((step, place) => ({
      ...step,
      reward: step.reward - step.reward_parts.tool_cost + costs[place],
      reward_parts: { ...step.reward_parts, tool_cost: costs[place] },
    })),
  });
  expect(await attempt("replay", earlier([-0.015, -0.015, 0]))).toMatchObject({ confirmed: true });
  expect(await attempt("replay", earlier([-0.015, 0, 0]))).toMatchObject({ confirmed: false });
});

test.each(RELEASES)("the records of %s replay, or name the version that wrote them", async (release) => {
  for (const record of exportedBy(release)) {
    const { env } = record.spec;
    const expected =
      env.endsWith("-v1") || env === "workspace-v2"
        ? { error: expect.stringContaining(`written by ${env}`) }
        : { confirmed: !wasCharged(record) };
    expect(await attempt("replay", record), record.episode_id).toMatchObject(expected);
  }
});

test.each(RELEASES)("the records of %s regrade if they hold their task", async (release) => {
  for (const record of exportedBy(release)) {
    const { env, options } = record.spec;
    const found = await attempt("regrade", record);
    let expected = { total_reward: wasCharged(record) ? 0 : record.return };
    if (env === "selfevo-v1" && options.family) {
      expected = { error: expect.stringContaining("written by selfevo-v1 at revision") };
    } else if (env.startsWith("workspace")) {
      expected = { error: expect.stringMatching(`written by ${env} at revision 1: .*other notes`) };
    } else if (env.endsWith("-v1")) expected = { score: record.score };
    expect.soft(found, record.episode_id).toMatchObject(expected);
  }
});
