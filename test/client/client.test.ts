import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { connect } from "../../clients/typescript/index.js";
import { createLog } from "../../server/log.js";
import { CALCULATE, SUM, submit } from "../protocol/scripts.js";
import { scratchFolder } from "../scratch.js";
import { testServer } from "../server.js";
import { cable } from "./cable.js";

let resets = 0;
/** Breaks the contract: each reset shows something else. */
const fickle = {
  name: "fickle",
  version: 0,
  schemas: { options: z.strictObject({}), action: z.never(), observation: z.object({ prompt: z.string() }) },
  reset: () => ({ state: 0, observation: { prompt: `reset ${resets++}` } }),
  step: () => ({
    state: 0,
    observation: { prompt: "" },
    rewardParts: { all: Number.NaN },
    score: 0,
    terminated: true,
  }),
};

let orders = 0;
const order = async (outside, key) => ({
  state: 0,
  observation: { prompt: await outside.embed(key, () => `order ${++orders}`) },
});
const shop = {
  ...fickle,
  name: "shop",
  reset: (_random, _options, outside) => order(outside, "recorded"),
  step: async (_state, _action, outside) => ({
    ...(await order(outside, "tool")),
    rewardParts: {},
    score: 0,
    terminated: false,
  }),
};

let server;
beforeAll(async () => {
  server = await testServer({ environments: [fickle, shop], log: createLog("silent") });
});
afterAll(() => server.close());

function clientOf(address, settings) {
  const client = connect(address, settings);
  onTestFinished(() => client.close());
  return client;
}

const portOf = (address) => Number(address.split(":").at(-1));

test.each(["grpcAddress", "url", "gym"])("the same client plays, forks and replays over %s", async (key) => {
  const client = clientOf(server[key]);
  const episode = await client.reset("selfevo", { seed: 0, options: SUM });
  const [tool] = await Promise.all([episode.step(CALCULATE), episode.step("<answer>4</answer>")]);
  expect(tool.observation.tool_output).toBe("4");
  expect(await episode.state()).toMatchObject({ status: "terminated", total_reward: episode.totalReward });
  const fork = await episode.fork(0);
  expect((await fork.step(submit("4"))).reward).toBe(1.1);
  await episode.close();
  expect(await client.replay(await episode.record())).toMatchObject({ confirmed: true });
  await expect(episode.step("4")).rejects.toMatchObject({ code: "UNKNOWN_EPISODE" });
});

test.each(["grpcAddress", "url"])("a bad seed fails only its own call over %s", async (key) => {
  const client = clientOf(server[key]);
  const results = await Promise.allSettled([1.5, -1, 2].map((seed) => client.reset("selfevo", { seed })));
  expect(results.map((one) => one.reason?.code ?? one.value.seed)).toEqual([
    "INVALID_REQUEST",
    "INVALID_REQUEST",
    2,
  ]);
});

describe.each([
  ["grpcAddress", ""],
  ["url", "http://"],
])("over %s", (key, scheme) => {
  test.each(["cut", "mute"])("a step whose reply is lost is charged once: %s", async (fault) => {
    const line = await cable(portOf(server[key]));
    const episode = await clientOf(scheme + line.address, { silenceSeconds: 1 }).reset("selfevo", {
      options: SUM,
    });
    const before = episode.observation.budget_remaining;
    line.fault = fault;
    expect((await episode.step(CALCULATE)).observation.budget_remaining).toBe(before - 0.5);
    expect((await episode.state()).step_count).toBe(1);
  });

  test("an episode goes on after a restart, and is recorded once", async () => {
    const data = scratchFolder();
    const first = await testServer({ data });
    const line = await cable(portOf(first[key]));
    const client = clientOf(scheme + line.address);
    const episode = await client.reset("selfevo", { options: SUM });
    await episode.step(CALCULATE);
    await first.close();
    const second = await testServer({ data });
    onTestFinished(() => second.close());
    line.port = portOf(second[key]);
    expect((await episode.step(submit("4"))).score).toBe(1);
    const { records } = await client.call("list_records", {});
    expect(records.map(({ summary }) => [summary.status, summary.steps])).toEqual([["terminated", 2]]);
  });
});

test("episodes spread over replicas, and move when one stops", async () => {
  const other = await testServer();
  const client = clientOf([server.grpcAddress, other.url]);
  const episodes = await Promise.all(
    [0, 1, 2, 3].map((seed) => client.reset("selfevo", { seed, options: SUM })),
  );
  await Promise.all(episodes.map((episode) => episode.step(CALCULATE)));
  expect(other.gym.stats().openEpisodes).toBe(2);
  await other.close();
  await Promise.all(episodes.map((episode) => episode.step(submit("4"))));
  expect(new Set(episodes.map((episode) => episode.totalReward)).size).toBe(1);
  expect(episodes.every((episode) => episode.done && episode.stepCount === 2)).toBe(true);
});

test("a rebuilt episode that shows something else is an error, not a reward", async () => {
  const episode = await clientOf(server.url).reset("fickle");
  await server.gym.call("close", { episode_id: episode.id });
  await expect(episode.step("x")).rejects.toMatchObject({
    code: "SPEC_MISMATCH",
    message: expect.stringMatching(/observation\.prompt/),
  });
});

test.each(["url", "grpcAddress"])("a rebuild over %s places no order a second time", async (address) => {
  const before = orders;
  const episode = await clientOf(server[address]).reset("shop");
  await episode.step("x");
  await server.gym.call("close", { episode_id: episode.id });
  expect((await episode.step("y")).observation.prompt).toBe(`order ${before + 3}`);
});

test("an environment's broken reward is an error that leaves the episode as it was", async () => {
  const episode = await clientOf(server.url).reset("fickle");
  await expect(episode.step("x")).rejects.toMatchObject({
    code: "INTERNAL",
    message: expect.stringMatching(/fickle-v0.*finite/),
  });
  expect(await episode.state()).toMatchObject({ status: "open", step_count: 0 });
});

test("a server that was never reached is reported with the fix", async () => {
  const gone = await testServer();
  const line = await cable(portOf(gone.grpcAddress));
  await gone.close();
  await expect(clientOf(line.address, { retrySeconds: 0.1 }).reset("azr")).rejects.toThrow(/zerogym serve/);
});
