import { randomUUID } from "node:crypto";
import Database from "libsql";
import { expect, onTestFinished, test, vi } from "vitest";
import { Episode } from "../../server/episodes/episode.js";
import { Spool } from "../../server/episodes/memory/spool.js";
import { RecordQueue } from "../../server/episodes/recording/record-queue.js";
import { Recorder } from "../../server/episodes/recording/recorder.js";
import { storeFault } from "../../server/store/faults.js";
import { SUM, submit } from "../protocol/scripts.js";
import { scratchFolder } from "../scratch.js";
import { testServer } from "../server.js";
import { testStore } from "../store/samples.js";

async function serverAndDatabase() {
  const data = scratchFolder();
  const log = { debug: vi.fn(), info: vi.fn(), warn: vi.fn(), error: vi.fn() };
  const server = await testServer({ data, log, lockWaitMs: 50 });
  onTestFinished(() => server.close());
  const solve = async () => {
    const items = [{ reset: { env: "selfevo", options: SUM }, action: submit("4") }];
    return (await server.gym.call("grade", { items })).results[0].outcome.reward;
  };
  const stat = (name, value) =>
    vi.waitFor(() => expect(server.gym.stats()[name]).toBe(value), { timeout: 60_000 });
  return { log, solve, stat, database: new Database(`${data}/records.db`) };
}

test("records wait for a locked database, and rewards do not", async () => {
  const { log, solve, stat, database } = await serverAndDatabase();
  database.exec("BEGIN EXCLUSIVE");
  expect(await solve()).toBe(1.1);
  await vi.waitFor(() => expect(log.warn).toHaveBeenCalled(), { timeout: 60_000 });
  expect(log.warn.mock.calls[0][0].cause).toMatch(/lock/);
  expect(await solve()).toBe(1.1);
  database.exec("ROLLBACK");
  await stat("recordsWritten", 2);
  await stat("recordsLost", 0);
});

test("a record that cannot be written is counted and logged, and changes no reward", async () => {
  const { log, solve, stat, database } = await serverAndDatabase();
  database.exec("DROP TABLE records");
  expect(await solve()).toBe(1.1);
  await stat("recordsLost", 1);
  expect(log.error).toHaveBeenCalledWith(expect.objectContaining({ records: 1 }), "records were not written");
  expect(await solve()).toBe(1.1);
});

test("a stopping server records every open episode, however much they hold together", async () => {
  const server = await testServer();
  const notes = { text: "x".repeat(4_000_000) };
  for (let count = 0; count < 75; count++) await server.gym.call("reset", { env: "selfevo", notes });
  await server.close();
  expect(server.gym.stats()).toMatchObject({ recordsWritten: 75, recordsLost: 0 });
});

test("waiting records are charged for their tasks; past the limit callers wait, or only the figures are kept", async () => {
  const store = await testStore({ data: scratchFolder() });
  let gate = Promise.resolve();
  const append = (batch) => gate.then(() => store.records.append(batch));
  const log = { warn: vi.fn(), error: vi.fn() };
  const recorder = new Recorder({ ...store.records, append }, new RecordQueue(new Spool(), 3e6), log);
  function add(count) {
    for (let n = 0; n < count; n++) {
      const id = randomUUID();
      const spec = { env: "large-v1", seed: 0, options: {}, digests: {} };
      const opening = { spec, task: { tests: id.repeat(30_000) }, outcome: { observation: { prompt: "" } } };
      const episode = new Episode({ id, startedAt: n, labels: { run: "a" } }, opening);
      recorder.add({ episode, status: "closed", heapBytes: 1000 });
    }
  }
  add(6);
  expect(recorder.isSwamped).toBe(true);
  await recorder.flush();
  expect(recorder).toMatchObject({ isSwamped: false, written: 6, lost: 0 });

  gate = Promise.reject(storeFault("full", "here", "no room"));
  gate.catch(() => {});
  add(1);
  await recorder.flush();
  add(10);
  const { lost, isSwamped } = recorder;
  expect([lost >= 5, isSwamped]).toEqual([true, false]);
  gate = Promise.resolve();
  await recorder.close();
  expect(await store.records.listRuns({})).toMatchObject([{ episodes: 17, dropped: lost }]);
  expect(log.error).toHaveBeenCalledWith(
    expect.objectContaining({ records: lost }),
    "records were not written",
  );
});
