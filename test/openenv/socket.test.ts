import { once } from "node:events";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import type { Server } from "../../server/index.js";
import { testServer } from "../server.js";
import { CALCULATE, openSocket, SUBMIT, TASK } from "./caller.js";

let server: Server;
const opened: Awaited<ReturnType<typeof openSocket>>[] = [];

async function connect(path?: string) {
  const caller = await openSocket(server.url, path);
  opened.push(caller);
  return caller;
}

const openEpisodes = (count: number) =>
  vi.waitFor(() => expect(server.gym.stats().openEpisodes).toBe(count), { timeout: 20_000 });

beforeAll(async () => {
  server = await testServer();
});
afterEach(async () => {
  for (const { socket } of opened.splice(0)) socket.terminate();
  await vi.waitFor(() => expect(server.gym.stats().pendingRequests).toBe(0), { timeout: 20_000 });
  await openEpisodes(0);
});
afterAll(() => server.close());

test("a step's reply holds the observation, the reward and its parts", async () => {
  const { ask } = await connect();
  await ask("reset", { seed: 0, task: TASK });
  const { type, data } = await ask("step", SUBMIT);
  expect(type).toBe("observation");
  expect(data.observation.prompt).toBeTypeOf("string");
  expect(data.reward).toBeCloseTo(1.1);
  expect(data).toMatchObject({
    done: true,
    metadata: { score: 1, reward_parts: { accuracy: 1 }, terminated: true, truncated: false },
  });
});

test("a seed is reported only when the server picked it, and it gives the episode again", async () => {
  const { ask } = await connect();
  const picked = await ask("reset", { seed: null, episode_id: null });
  const again = await ask("reset", { seed: picked.data.metadata.seed });
  expect(again.data.observation).toEqual(picked.data.observation);
  expect(again.data.metadata).not.toHaveProperty("seed");
  expect((await ask("reset", { seed: 0 })).data.metadata).not.toHaveProperty("seed");
});

test("an episode_id is a label: state echoes it, and two sockets may share one", async () => {
  const [one, two] = [await connect(), await connect()];
  expect((await one.ask("state")).data).toEqual({ episode_id: null, step_count: 0 });
  await one.ask("reset", { episode_id: "mine", task: TASK });
  await two.ask("reset", { episode_id: "mine", seed: 5 });
  await one.ask("step", CALCULATE);
  expect((await one.ask("state")).data).toMatchObject({
    episode_id: "mine",
    step_count: 1,
    status: "open",
    question: TASK.question,
  });
  expect((await two.ask("state")).data).toMatchObject({ episode_id: "mine", step_count: 0 });
});

test("an action's metadata is kept as the step's notes", async () => {
  const { ask } = await connect();
  await ask("reset", { task: TASK });
  await ask("step", { ...CALCULATE, metadata: {} });
  await ask("step", { text: "<answer>391</answer>", metadata: { worker: 3 } });
  const { record } = await server.gym.call("get_record", {
    episode_id: (await ask("state")).data.episode_id,
  });
  expect(record.steps.map((step) => step.notes)).toEqual([undefined, { worker: 3 }]);
  expect(record.score).toBe(1);
});

test("messages sent without waiting get one reply each, in order, behind a slow one too", async () => {
  const { socket, send, next } = await connect();
  send("reset", { task: TASK });
  send("step", { type: "use_tool", tool: "python_code_executor", input: "print(sum(range(10**6)))" });
  socket.send("{");
  send("state");
  send("step", SUBMIT);
  const replies = [await next(), await next(), await next(), await next(), await next()];
  expect(replies.map(({ type }) => type)).toEqual([
    "observation",
    "observation",
    "error",
    "state",
    "observation",
  ]);
  expect(replies[1].data.observation.tool_output).toContain("499999500000");
  expect(replies[3].data.step_count).toBe(1);
});

test.each([
  ["not json", "INVALID_JSON", "MALFORMED_FRAME"],
  ["[]", "VALIDATION_ERROR", "INVALID_REQUEST"],
  ['{"type":"jump"}', "UNKNOWN_TYPE", "INVALID_REQUEST"],
  ['{"type":"step"}', "VALIDATION_ERROR", "INVALID_REQUEST"],
  ['{"type":"step","data":{"type":"jump"}}', "VALIDATION_ERROR", "INVALID_ACTION"],
  ['{"type":"step","data":{"text":"4","metadata":7}}', "VALIDATION_ERROR", "INVALID_REQUEST"],
  ['{"type":"reset","data":[]}', "VALIDATION_ERROR", "INVALID_REQUEST"],
  ['{"type":"reset","data":{"seed":-1}}', "VALIDATION_ERROR", "INVALID_REQUEST"],
  ['{"type":"reset","data":{"episode_id":7}}', "VALIDATION_ERROR", "INVALID_REQUEST"],
  ['{"type":"reset","data":{"dificulty":"easy"}}', "VALIDATION_ERROR", "INVALID_OPTIONS"],
])("%s is refused as %s, and the episode goes on", async (frame, code, ours) => {
  const { socket, ask, next } = await connect();
  await ask("reset", { task: TASK });
  socket.send(frame);
  expect(await next()).toMatchObject({ type: "error", data: { code, zerogym_code: ours, retryable: false } });
  expect((await ask("step", SUBMIT)).data.reward).toBeCloseTo(1.1);
});

test("a step before a reset, a step after the end and an unknown environment are errors", async () => {
  const { ask } = await connect();
  expect((await ask("step", SUBMIT)).data).toMatchObject({
    code: "SESSION_ERROR",
    message: expect.stringContaining("reset"),
  });
  await ask("reset", { task: TASK });
  await ask("step", SUBMIT);
  expect((await ask("step", SUBMIT)).data.zerogym_code).toBe("EPISODE_ENDED");
  const lost = await connect("/envs/chess/ws");
  expect((await lost.ask("reset")).data.code).toBe("FACTORY_ERROR");
});

test("a socket holds one episode, and frees it on close", async () => {
  const { socket, ask, send } = await connect();
  for (let seed = 0; seed < 5; seed++) await ask("reset", { seed });
  await openEpisodes(1);
  send("close");
  expect((await once(socket, "close"))[0]).toBe(1000);
  await openEpisodes(0);
});

test("a socket that is cut during a reset leaves no episode", async () => {
  const { socket, send } = await connect("/envs/azr/ws");
  const resets = server.gym.stats().calls.get("reset") ?? 0;
  const program = "def f(n):\n    return sum(range(n))";
  send("reset", { mode: "deduction", task: { program, input: "10**7" } });
  await vi.waitFor(() => expect(server.gym.stats().calls.get("reset")).toBe(resets + 1), { timeout: 20_000 });
  socket.terminate();
  await vi.waitFor(() => expect(server.gym.stats().pendingRequests).toBe(0), { timeout: 20_000 });
  await openEpisodes(0);
});

test("a caller that stops reading holds up its own replies, and loses none", async () => {
  const { socket, ask, send, next } = await connect();
  await ask("reset", { task: { ...TASK, question: "?".repeat(50_000) } });
  const states = () => server.gym.stats().calls.get("state") ?? 0;
  const before = states();
  socket.pause();
  for (let sent = 0; sent < 1000; sent++) send("state");
  await vi.waitFor(() => expect(states()).toBeGreaterThan(before + 100), { timeout: 20_000 });
  await (await connect()).ask("reset");
  expect(states()).toBeLessThan(before + 1000);
  socket.resume();
  for (let read = 0; read < 1000; read++) expect((await next()).type).toBe("state");
});

test("a full server answers CAPACITY_REACHED, which can be retried", async () => {
  const small = await testServer({ limits: { open_episodes: 1 } });
  try {
    const [one, two] = [await openSocket(small.url), await openSocket(small.url)];
    await one.ask("reset");
    expect((await two.ask("reset")).data).toMatchObject({ code: "CAPACITY_REACHED", retryable: true });
  } finally {
    await small.close();
  }
});
