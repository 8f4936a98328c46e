import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { BATCH_EPISODES } from "../../proto/columns.js";
import { testServer } from "../server.js";
import { WHOLE_PEERS } from "./peers.js";
import { CALCULATE, play, SCRIPTS, SUM, submit } from "./scripts.js";

let server;
beforeAll(async () => {
  server = await testServer();
});
afterAll(() => server.close());

const newIds = (count) => Array.from({ length: count }, () => randomUUID());

/** Each episode's outcome as its own request gives it, or its error's code. */
function rowsOf({ prompts, rewards, scores, terminated, truncated, details, failures }) {
  return prompts.map((prompt, place) => {
    const failure = failures.find((each) => each.place === place);
    if (failure) return failure.error.code;
    const { observation, metadata, reward_parts = {} } = JSON.parse(details[place]);
    return {
      observation: { prompt, ...observation },
      reward: rewards[place],
      reward_parts,
      score: scores[place],
      terminated: terminated[place],
      truncated: truncated[place],
      metadata,
    };
  });
}

const recordOf = async (episode_id) => {
  const { record } = await server.gym.call("get_record", { episode_id });
  return { ...record, episode_id: "", started_at: 0 };
};

describe.each(Object.entries(WHOLE_PEERS))("%s", (_name, open) => {
  let peer;
  beforeAll(async () => {
    peer = await open(server);
  });
  afterAll(() => peer.close());

  const start = async (count) => {
    const episode_ids = newIds(count);
    const settings = [{ env: "selfevo", options: SUM }];
    await peer.call("reset_many", { episode_ids, seeds: episode_ids.map(() => 1), settings });
    return episode_ids;
  };
  const step = async (request) => rowsOf((await peer.call("step_many", request)).outcomes);

  test("a batch of all environments gives the outcomes and records that single requests give", async () => {
    const ids = newIds(SCRIPTS.length);
    const { outcomes, specs } = await peer.call("reset_many", {
      episode_ids: ids,
      seeds: SCRIPTS.map(({ seed }) => seed),
      settings: SCRIPTS.map(({ env, options }) => ({ env, options })),
      setting_indexes: [...SCRIPTS.keys()],
    });
    const played = rowsOf(outcomes).map((outcome) => [outcome]);
    for (let index = 0; index < 6; index++) {
      const places = [...SCRIPTS.keys()].filter((place) => SCRIPTS[place].actions[index]);
      const actions = places.map((place) => SCRIPTS[place].actions[index]);
      const rows = await step({ episode_ids: places.map((place) => ids[place]), moves: { actions } });
      for (const [row, place] of places.entries()) played[place].push(rows[row]);
    }
    await peer.call("close_many", { episode_ids: ids });
    for (const [place, script] of SCRIPTS.entries()) {
      const alone = await play(peer, script);
      expect(played[place]).toEqual(alone.outcomes);
      const record = await recordOf(ids[place]);
      expect(record).toEqual(await recordOf(alone.episode_id));
      expect({ ...JSON.parse(specs[place]), seed: script.seed }).toEqual(record.spec);
    }
    await expect(peer.call("state", { episode_id: ids[0] })).rejects.toMatchObject({
      code: "UNKNOWN_EPISODE",
    });
  });

  test("episodes that differ only in their seeds get their specification once, and then go their own ways", async () => {
    const episode_ids = newIds(4);
    const request = {
      episode_ids,
      seeds: [1, 1, 1, 2],
      settings: [{ env: "selfevo", options: SUM }, { env: "nothing" }],
      setting_indexes: [0, 0, 1, 0],
    };
    const first = await peer.call("reset_many", request);
    expect(first.specs.map((spec) => spec && JSON.parse(spec).env)).toEqual(["selfevo-v2", "", "", ""]);
    expect(rowsOf(first.outcomes)[2]).toBe("UNKNOWN_ENVIRONMENT");
    const rows = await step({ episode_ids, moves: { actions: ["4", "5", "4", "4"].map(submit) } });
    expect(rows.map((row) => row.score ?? row)).toEqual([1, 0, "UNKNOWN_EPISODE", 1]);
    expect(await peer.call("reset_many", request)).toEqual(first);
  });

  test("a repeated batch is charged once, and a bad move fails alone", async () => {
    const episode_ids = await start(5);
    const request = {
      episode_ids,
      indexes: [0, 0, 0, 3, 0],
      moves: {
        texts: ["<answer>4</answer>", "", "", "", "<answer>4</answer>"],
        actions: [null, CALCULATE, { type: "dance" }, CALCULATE, null],
        extras: [{ tokens: { completion: 7 } }, {}, {}, {}, { finish_reason: "length" }],
      },
    };
    const rows = await step(request);
    expect(rows.map((row) => row.score ?? row)).toEqual([1, 0, "INVALID_ACTION", "CONFLICT", 0]);
    expect(await step(request)).toEqual(rows);
    expect((await peer.call("state", { episode_id: episode_ids[1] })).step_count).toBe(1);
    expect((await recordOf(episode_ids[0])).steps[0].tokens).toEqual({ completion: 7 });
  });

  test("a graded batch gives each episode its own outcome or error, and its record", async () => {
    const episode_ids = newIds(3);
    const settings = [{ env: "selfevo", options: SUM, labels: { run: "batch" } }];
    const { outcomes } = await peer.call("grade_many", {
      resets: { episode_ids, seeds: [1, 1, 1], settings, setting_indexes: [0, 0, 1] },
      moves: { texts: ["<answer>4</answer>", "<answer>5</answer>", "<answer>4</answer>"] },
    });
    expect(rowsOf(outcomes).map((row) => row.score ?? row)).toEqual([1, 0, "INVALID_REQUEST"]);
    expect(await recordOf(episode_ids[1])).toMatchObject({
      labels: { run: "batch" },
      status: "closed",
      score: 0,
    });
  });

  test("columns of different lengths, and too many episodes, are refused before any is played", async () => {
    const episode_ids = await start(2);
    await expect(step({ episode_ids, moves: { actions: [CALCULATE] } })).rejects.toMatchObject({
      code: "INVALID_REQUEST",
      message: expect.stringMatching(/an entry for each/),
    });
    expect((await peer.call("state", { episode_id: episode_ids[0] })).step_count).toBe(0);
    await expect(start(BATCH_EPISODES + 1)).rejects.toMatchObject({
      message: expect.stringMatching(/at most 1024 episodes/),
    });
  });
});

test("any text comes back whole from an open episode's record and from the store", async () => {
  const unit = fc.constantFrom(
    "\u0001",
    "\n",
    '"',
    "\\",
    "\0",
    "\ud83d",
    "😀",
    "≈",
    "a",
    "}",
    "\ufeff",
    "\ufffd",
  );
  const texts = fc
    .sample(fc.string({ unit, maxLength: 6 }), { seed: 1, numRuns: 300 })
    .map((text, place) => "x".repeat(place % 2 ? 5000 : 0) + text);
  const episode_ids = newIds(texts.length);
  const questions = texts.map((text) => `Say "${text.toWellFormed()}".`);
  await server.gym.call("reset_many", {
    episode_ids,
    seeds: texts.map(() => 0),
    settings: questions.map((question) => ({
      env: "selfevo-v2",
      options: { task: { question, expected: "4" } },
    })),
    setting_indexes: [...texts.keys()],
  });
  await server.gym.call("step_many", { episode_ids, moves: { texts } });
  const read = async () =>
    (await Promise.all(episode_ids.map(recordOf))).map(({ observation, steps }) => [
      observation.prompt.slice(0, observation.question.length),
      steps[0].action.text,
    ]);
  const sent = texts.map((text, place) => [questions[place], text]);
  expect(await read()).toEqual(sent);
  await server.gym.call("close_many", { episode_ids });
  expect(await read()).toEqual(sent);
});

test("a batch whose episodes would repeat more settings than a frame holds is refused", async () => {
  const episode_ids = newIds(BATCH_EPISODES);
  const settings = [
    { env: "selfevo-v2", options: { task: { question: "x".repeat(100_000), expected: "4" } } },
  ];
  const resets = { episode_ids, seeds: [...episode_ids.keys()], settings };
  const refusal = { code: "TOO_LARGE", message: expect.stringMatching(/send fewer/) };
  await expect(server.gym.call("reset_many", resets)).rejects.toMatchObject(refusal);
  const moves = { texts: episode_ids.map(() => "4") };
  await expect(server.gym.call("grade_many", { resets, moves })).rejects.toMatchObject(refusal);
});

test.each([{ gone: false }, undefined])(
  "a caller's leases do not run down while it waits for a batch: %j",
  async (caller) => {
    const waiting = {
      name: "waiting",
      version: 1,
      schemas: { options: z.object({}), action: z.never(), observation: z.object({ prompt: z.string() }) },
      reset: () => ({ state: null, observation: { prompt: "Go." } }),
      async step(state, { text }) {
        await sleep(Number(text));
        return { state, observation: { prompt: "Again." }, rewardParts: {}, score: 0, terminated: false };
      },
    };
    const { gym, close } = await testServer({ environments: [waiting], limits: { lease_seconds: 0.2 } });
    onTestFinished(close);
    const [ready, slow, unsent, strangers] = newIds(4);
    const stranger = { gone: false };
    await gym.call("reset", { env: "waiting", episode_id: strangers }, stranger);
    const resets = { episode_ids: [ready, slow, unsent], seeds: [0, 0, 0], settings: [{ env: "waiting" }] };
    await gym.call("reset_many", resets, caller);
    await gym.call("step_many", { episode_ids: [ready, slow], moves: { texts: ["0", "1000"] } }, caller);
    const steps = (episode_id) =>
      gym.call("state", { episode_id }).then(
        ({ step_count }) => step_count,
        ({ code }) => code,
      );
    expect(await Promise.all([ready, unsent, strangers].map(steps))).toEqual([1, 0, "UNKNOWN_EPISODE"]);
    await expect.poll(() => gym.stats().openEpisodes, { timeout: 30_000 }).toBe(0);
  },
);
