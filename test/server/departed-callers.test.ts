import { once } from "node:events";
import { afterAll, beforeAll, expect, test } from "vitest";
import { WebSocket } from "ws";
import { connect } from "../../clients/typescript/index.js";
import { DEFAULT_RUN_LIMITS } from "../../envs/sandbox/sandbox.js";
import { testServer } from "../server.js";

const PATIENCE = { timeout: 60_000 };
const LOOP = "def f(x):\n    while True: x += 1";
const task = { question: "Write f(x).", grader: { type: "tests", cases: [{ input: "1", output: "1" }] } };

let server;
beforeAll(async () => {
  server = await testServer({ sandbox: { workers: 1, limits: { ...DEFAULT_RUN_LIMITS, cpu_seconds: 600 } } });
});
afterAll(() => server.close());

/** Each starts an endless loop, and gives the function by which its caller leaves. */
const CALLERS = {
  async "an azr proposal"() {
    const client = connect(server.grpcAddress);
    const action = { type: "propose", program: LOOP, input: "1" };
    void client.grade([{ env: "azr-v2", options: { role: "propose", mode: "deduction" }, action }]);
    return () => client.close();
  },
  async "a step on OpenEnv's socket"() {
    const socket = new WebSocket(`${server.url.replace("http", "ws")}/envs/selfevo-v2/ws`);
    await once(socket, "open");
    socket.send(JSON.stringify({ type: "reset", data: { task } }));
    socket.send(JSON.stringify({ type: "step", data: { text: LOOP } }));
    return () => socket.terminate();
  },
  async "a step over OpenEnv's HTTP"() {
    const leaving = new AbortController();
    const post = (path, body) =>
      fetch(`${server.url}/envs/selfevo-v2/${path}`, {
        method: "POST",
        body: JSON.stringify(body),
        signal: leaving.signal,
      });
    await (await post("reset", { task })).json();
    post("step", { action: { text: LOOP } }).catch(() => {});
    return () => leaving.abort();
  },
};

test.each(Object.entries(CALLERS))("the code of %s stops when its caller leaves", async (_name, start) => {
  const sandbox = () => server.gym.stats().sandbox;
  const before = sandbox();
  const leave = await start();
  await expect.poll(() => sandbox().slow_runs, PATIENCE).toBeGreaterThan(before.slow_runs);
  await leave();
  await expect
    .poll(sandbox, PATIENCE)
    .toMatchObject({ pending_jobs: 0, cancelled_runs: before.cancelled_runs + 1 });
});
