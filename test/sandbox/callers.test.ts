import { expect, test } from "vitest";
import { DEFAULT_RUN_LIMITS } from "../../envs/sandbox/sandbox.js";
import { body, useSandbox, value } from "./sandboxes.js";

const sandbox = useSandbox({
  workers: 1,
  lanes: "fork",
  limits: { ...DEFAULT_RUN_LIMITS, cpu_seconds: 600 },
});

test("the runs of a caller that has gone are cancelled, whether they run or wait", async () => {
  const caller = { gone: false };
  const loop = { program: body("while True: pass"), input: "0" };
  const loops = Promise.allSettled(Array.from({ length: 100 }, () => sandbox().for(caller).call(loop)));
  await expect.poll(() => sandbox().stats().workers, { timeout: 60_000 }).toBeGreaterThan(0);
  const other = sandbox().call({ program: body("return x"), input: "1" });
  caller.gone = true;
  for (const loop of await loops) expect(loop).toMatchObject({ reason: { code: "UNAVAILABLE" } });
  expect(await other).toEqual(value("1"));
  expect(sandbox().stats()).toMatchObject({ pending_jobs: 0, workers: 0, cancelled_runs: 100 });
});

test("a caller does not wait behind all the runs of another", async () => {
  const [many, one] = [{ gone: false }, { gone: false }];
  const job = { program: body("return x"), input: "1" };
  const crowd = Promise.allSettled(Array.from({ length: 2000 }, () => sandbox().for(many).call(job)));
  await sandbox().for(one).call(job);
  expect(sandbox().stats().pending_jobs).toBeGreaterThan(1000);
  many.gone = true;
  await crowd;
});
