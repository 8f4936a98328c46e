import Database from "libsql";
import { expect, onTestFinished, test, vi } from "vitest";
import { SUM, submit } from "../protocol/scripts.js";
import { scratchFolder } from "../scratch.js";
import { testServer } from "../server.js";

async function serverAndDatabase() {
  const data = scratchFolder();
  const log = { debug: vi.fn(), info: vi.fn(), warn: vi.fn(), error: vi.fn() };
  const server = await testServer({ data, log });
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
  await stat("recordWritesFailed", 1);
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
