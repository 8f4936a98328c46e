import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { connect } from "../../clients/typescript/index.js";
import { serve } from "../cli/zerogym.js";
import { scratchFolder } from "../scratch.js";
import { testServer } from "../server.js";

async function serverWith(settings) {
  const server = await testServer(settings);
  onTestFinished(() => server.close());
  return server.gym;
}

const task = { question: "What is 6 times 7?", expected: "42" };
const CALL = '<tool_call>{"name": "calculator", "arguments": {"expression": "6 * 7"}}</tool_call>';
const thought = (mark = "≈") => `<think>${mark}${randomBytes(15_000).toString("hex")}</think>`;

test("long episodes that together outgrow the memory limit all finish, and their records are whole", async () => {
  const gym = await serverWith({ limits: { episode_bytes: 2 ** 22 } });
  const ids = [];
  for (let count = 0; count < 32; count++) {
    ids.push((await gym.call("reset", { env: "selfevo-v2", options: { task } })).episode_id);
  }
  const texts = [...Array.from({ length: 7 }, () => thought() + CALL), `${thought()}\\boxed{42}`];
  const step = (episode_id, index) => gym.call("step", { episode_id, index, text: texts[index] });
  const outcomes = [];
  for (const index of texts.keys()) outcomes.push(await Promise.all(ids.map((id) => step(id, index))));
  expect(outcomes.at(-1).map(({ outcome }) => outcome.score)).toEqual(ids.map(() => 1));

  expect(await step(ids[0], 2)).toEqual(outcomes[2][0]);
  const fork = await gym.call("fork", { parent_id: ids[0], step_count: 3 });
  expect(fork.outcome).toEqual(outcomes[2][0].outcome);
  expect(await step(fork.episode_id, 3)).toEqual(outcomes[3][0]);

  for (const episode_id of [...ids, fork.episode_id]) await gym.call("close", { episode_id });
  const { record } = await gym.call("get_record", { episode_id: ids.at(-1) });
  expect(record.steps.map(({ action }) => action.text)).toEqual(texts);
  expect((await gym.call("replay", { record })).confirmed).toBe(true);
  expect(gym.stats()).toMatchObject({ episodeBytes: 0, recordsWritten: 33, recordsLost: 0 });
});

test("the rollouts of a task hold its hidden tests once", async () => {
  const gym = await serverWith({ limits: { episode_bytes: 2 ** 23 } });
  const cases = Array.from({ length: 500 }, (_, n) => ({
    input: `${n}, '${"x".repeat(80)}'`,
    output: `${n}`,
  }));
  const options = () => ({ task: { question: "Write f(n, text).", grader: { type: "tests", cases } } });
  const starts = [];
  for (let seed = 0; seed < 512; seed++)
    starts.push(await gym.call("reset", { env: "selfevo-v2", seed, options: options() }));
  expect(starts.at(-1)).toMatchObject({ seed: 511, spec: { options: options() } });
  for (const { episode_id } of starts) await gym.call("close", { episode_id });
  expect(gym.stats().episodeBytes).toBe(0);
});

test("a server on a small heap refuses what does not fit, and goes on", async () => {
  const { grpc } = await serve(["--data", scratchFolder()], { NODE_OPTIONS: "--max-old-space-size=128" });
  const client = connect(grpc, { retrySeconds: 0.01 });
  onTestFinished(() => client.close());
  const text = `≈${"x".repeat(1_000_000)}`;
  const fill = async () => {
    for (let count = 0; count < 500; count++)
      await (await client.reset("selfevo-v2", { options: { task } })).step(text);
  };
  await expect(fill()).rejects.toMatchObject({ code: "OVERLOADED" });
  expect((await client.call("list_environments", {})).limits.episode_bytes).toBeLessThan(2 ** 27);
});

test("a lease never ends under a step", async () => {
  let runs = 0;
  const slow = {
    name: "slow",
    version: 1,
    schemas: { options: z.object({}), action: z.never(), observation: z.object({ prompt: z.string() }) },
    reset: () => ({ state: null, observation: { prompt: "Go." } }),
    async step(state) {
      runs++;
      await sleep(1000);
      return { state, observation: { prompt: "Done." }, rewardParts: {}, score: 1, terminated: true };
    },
  };
  const gym = await serverWith({ environments: [slow], limits: { lease_seconds: 0.2 } });
  const [, { outcome }] = await Promise.all([
    gym.call("reset", { env: "slow", episode_id: "one" }),
    gym.call("step", { episode_id: "one", text: "" }),
  ]);
  expect([outcome.score, runs]).toEqual([1, 1]);
});

test("turns of a few thousand characters leave the heap too", async () => {
  const gym = await serverWith({ limits: { episode_bytes: 2 ** 21 } });
  const episode_ids = Array.from({ length: 32 }, (_, n) => `middling-${n}`);
  const settings = [{ env: "selfevo-v2", options: { task, budget: 100 } }];
  await gym.call("reset_many", { episode_ids, seeds: episode_ids.map(() => 0), settings });
  const text = `<think>≈${"x".repeat(3000)}</think>${CALL}`;
  for (let turn = 0; turn < 30; turn++) {
    const { outcomes } = await gym.call("step_many", {
      episode_ids,
      moves: { texts: episode_ids.map(() => text) },
    });
    expect(outcomes.failures).toEqual([]);
  }
  const { record } = await gym.call("get_record", { episode_id: episode_ids[0] });
  expect(record.steps.map(({ action }) => action.text)).toEqual(Array(30).fill(text));
});

test("what a step adds to the state stays charged when its turn is spooled, and is charged once", async () => {
  const gym = await serverWith({ limits: { episode_bytes: 2 ** 20 } });
  const { episode_id } = await gym.call("reset", { env: "workspace-v2" });
  const call = (tool, input) => gym.call("step", { episode_id, action: { type: "use_tool", tool, input } });
  for (let turn = 0; turn < 6; turn++) await call("write_file", { path: "draft.md", content: thought() });
  await call("read_file", { path: "notes.txt" });
  await call("read_file", { path: "notes.txt" });
  expect(gym.stats().episodeBytes).toBeGreaterThan(6 * 60_000);
  expect(gym.stats().episodeBytes).toBeLessThan(7 * 60_000);
});

const CODE_TASK = {
  question: "Write f(n).",
  grader: { type: "tests", cases: [{ input: "1", output: "1" }] },
};
const LONG_PROGRAM = `<think>≈${"x".repeat(300_000)}</think>\`\`\`python\ndef f(n):\n    sum(range(200_000))\n    return n\n\`\`\``;

test("a server on a small heap reads no more of a large grade than it has room for", async () => {
  const { grpc } = await serve(["--data", scratchFolder()], { NODE_OPTIONS: "--max-old-space-size=128" });
  const clients = [connect(grpc), connect(grpc)];
  onTestFinished(async () => void (await Promise.all(clients.map((client) => client.close()))));
  const reset = { env: "selfevo-v2", seed: 0, options: { task: CODE_TASK } };
  const grades = clients.flatMap((client) =>
    Array.from({ length: 130 }, () => client.call("grade", { items: [{ reset, text: LONG_PROGRAM }] })),
  );
  const scores = (await Promise.all(grades)).map(({ results }) => results[0].outcome.score);
  expect(scores).toEqual(Array(260).fill(1));
});

test("a server on a small heap refuses the HTTP bodies that it has no room for, and takes them later", async () => {
  const { url } = await serve(["--data", scratchFolder()], { NODE_OPTIONS: "--max-old-space-size=128" });
  const post = async (path, body) =>
    (await fetch(`${url}/envs/selfevo-v2/${path}`, { method: "POST", body: JSON.stringify(body) })).json();
  const step = (episode_id, text) => post("step", { episode_id, action: { text } });
  const ids = ["a", "b", "c", "d"];
  for (const episode_id of ids) await post("reset", { episode_id, task: CODE_TASK });
  const endless = `<think>${"x".repeat(1_500_000)}</think>\ndef f(n):\n    while True: n += 1`;
  const replies = await Promise.all(ids.map((id) => step(id, endless)));
  const refused = replies.findIndex(({ zerogym_code }) => zerogym_code === "OVERLOADED");
  expect(refused).toBeGreaterThanOrEqual(0);
  expect(await step(ids[refused], LONG_PROGRAM)).toMatchObject({ done: true, reward: 1.1 });
});

test("a server on a small heap keeps no proposal's thinking after its episode", async () => {
  const { grpc } = await serve(["--data", scratchFolder()], { NODE_OPTIONS: "--max-old-space-size=128" });
  const client = connect(grpc);
  onTestFinished(() => client.close());
  const options = { role: "propose", mode: "deduction" };
  for (let number = 0; number < 80; number++) {
    const blocks = `\`\`\`python\ndef f(items):\n    return items + [${number}]\n\`\`\`\n\`\`\`input\n[1, 2, 3, 4, 5, ${number}]\n\`\`\``;
    const action = `<think>≈${"x".repeat(1_000_000)}</think><answer>${blocks}</answer>`;
    expect(await client.grade([{ env: "azr-v2", seed: 0, options, action }])).toMatchObject([
      { metadata: { valid: true } },
    ]);
  }
});

test("the forks of a long episode are not each charged for its turns", async () => {
  const gym = await serverWith({ limits: { episode_bytes: 2 ** 22 } });
  const { episode_id } = await gym.call("reset", { env: "selfevo-v2", options: { task } });
  for (let turn = 0; turn < 4; turn++) await gym.call("step", { episode_id, text: thought() + CALL });
  const forks = await Promise.all(
    Array.from({ length: 64 }, () => gym.call("fork", { parent_id: episode_id })),
  );
  const { outcome } = await gym.call("step", { episode_id: forks.at(-1).episode_id, text: "\\boxed{42}" });
  expect(outcome.score).toBe(1);
});
