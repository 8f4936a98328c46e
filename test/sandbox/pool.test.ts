import { getPriority } from "node:os";
import { expect, onTestFinished, test } from "vitest";
import { DEFAULT_RUN_LIMITS, type SandboxSettings } from "../../envs/sandbox/sandbox.js";
import { startSandbox } from "../../envs/sandbox/start.js";
import { childrenOf, isRunning, nicenessOf, runsWhenIdle } from "./processes.js";
import { BASE_SETTINGS, body, value } from "./sandboxes.js";

const NO_TIME_LIMIT = { ...DEFAULT_RUN_LIMITS, cpu_seconds: 600 };
const DOUBLE = body("return 2 * x");
const LOOP = body("while True: pass");
const PATIENT = { timeout: 60_000 };

async function start(settings: SandboxSettings = {}) {
  const others = childrenOf(process.pid);
  const sandbox = await startSandbox({ ...BASE_SETTINGS, ...settings });
  onTestFinished(() => sandbox.close());
  const [parent] = childrenOf(process.pid).filter((pid) => !others.includes(pid));
  return { sandbox, parent, workers: () => childrenOf(parent).filter(isRunning) };
}

test.each(["worker", "fork parent"])("the jobs of a killed %s run again", async (victim) => {
  const { sandbox, parent, workers } = await start();
  const numbers = Array.from({ length: 2000 }, (_, n) => n);
  const outcomes = numbers.map((n) => sandbox.call({ program: DOUBLE, input: `${n}` }));
  await outcomes[0];
  for (const pid of victim === "worker" ? workers() : [parent]) process.kill(pid, "SIGKILL");
  expect(await Promise.all(outcomes)).toEqual(numbers.map((n) => value(`${2 * n}`)));
  expect(sandbox.stats().worker_deaths).toBeGreaterThan(0);
});

test("a fork that is killed from outside is never the code's crash", async () => {
  const { sandbox, workers } = await start({ lanes: "fork", limits: NO_TIME_LIMIT });
  const refused = expect(sandbox.call({ program: LOOP, input: "0" })).rejects.toMatchObject({
    code: "UNAVAILABLE",
    retryable: true,
  });
  const killAll = () => {
    for (const pid of workers()) process.kill(pid, "SIGKILL");
    return sandbox.stats().pending_jobs;
  };
  await expect.poll(killAll, PATIENT).toBe(0);
  await refused;
});

test("endless loops run at low priority, and the quick jobs behind them do not wait", async () => {
  const { sandbox, workers } = await start({ workers: 1, limits: NO_TIME_LIMIT });
  const script = (source: string) => sandbox.script({ language: "python", source, seed: 0 });
  const loops = Promise.allSettled(
    Array.from({ length: 5 }, () => [
      sandbox.call({ program: LOOP, input: "0" }),
      script("while 1: pass"),
    ]).flat(),
  );
  const quick = Promise.all([sandbox.call({ program: DOUBLE, input: "2" }), script("print(1)")]);
  const low = Math.min(19, getPriority() + 10);
  await expect.poll(() => workers().map(nicenessOf), PATIENT).toContain(low);
  await expect.poll(() => workers().map(runsWhenIdle), PATIENT).toContain(true);
  expect(await quick).toMatchObject([value("4"), { stdout: "1\n" }]);
  expect(sandbox.stats().pending_jobs).toBe(10);
  await sandbox.close();
  expect((await loops).map((loop) => loop.reason?.code)).toEqual(Array(10).fill("UNAVAILABLE"));
});

test("more fork parents start when forks queue up, as far as the workers allow", async () => {
  const others = childrenOf(process.pid);
  const { sandbox } = await start({ workers: 4, lanes: "fork" });
  const parents = () => childrenOf(process.pid).filter((pid) => !others.includes(pid));
  const forksOfSecond = async () => {
    const calls = Promise.all(
      Array.from({ length: 16 }, () => sandbox.call({ program: DOUBLE, input: "2" })),
    );
    expect(await calls).toEqual(Array(16).fill(value("4")));
    return parents().length > 1 ? childrenOf(parents()[1]).length : 0;
  };
  await expect.poll(forksOfSecond, PATIENT).toBeGreaterThan(0);
  expect(parents()).toHaveLength(2);
  await sandbox.close();
  expect(parents()).toEqual([]);
});

test("a full queue refuses a job as OVERLOADED, and takes it later", async () => {
  const { sandbox } = await start({ maxJobs: 3 });
  const call = () => sandbox.call({ program: DOUBLE, input: "1" });
  const results = await Promise.allSettled([call(), call(), call(), call()]);
  expect(results.map((result) => result.value?.literal ?? result.reason.code)).toEqual([
    "2",
    "2",
    "2",
    "OVERLOADED",
  ]);
  expect(await call()).toEqual(value("2"));
});

test("finished forks are reaped, and closing ends every process", async () => {
  const { sandbox, parent } = await start({ workers: 1 });
  await Promise.all(
    Array.from({ length: 20 }, () => sandbox.script({ language: "python", source: "", seed: 0 })),
  );
  await expect.poll(() => childrenOf(parent).length, PATIENT).toBeLessThanOrEqual(1);
  const all = [parent, ...childrenOf(parent)];
  await sandbox.close();
  await expect.poll(() => all.filter(isRunning), PATIENT).toEqual([]);
  await expect(sandbox.inspect("")).rejects.toMatchObject({ code: "UNAVAILABLE" });
});

test.each([
  [{ python: "/no/such/python" }, /no such program.*--python/],
  [{ python: "true" }, /is not Python/],
  [{ allowImports: ["no_such_module"] }, /cannot import no_such_module.*Install it/],
  [{ workers: 0 }, /workers must be a whole number above 0/],
])("a bad setting stops the start with its cause (%#)", async (settings, message) => {
  await expect(startSandbox(settings)).rejects.toThrow(message);
});
