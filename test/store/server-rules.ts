// What a server's callers are told of its store, whatever the engine.

import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect } from "../../clients/typescript/index.js";
import { openGym } from "../../server/open-gym.js";
import { SUM, submit } from "../protocol/scripts.js";
import { tempFolder } from "./samples.js";

/** `lock` takes the lock on writing records, and gives a function that lets go of it. */
type Place = {
  settings: { data?: string; store?: string };
  query(sql: string): Promise<Record<string, unknown>[]>;
  lock(): Promise<() => unknown>;
};

async function gymAt({ settings }: Place, more = {}) {
  const log = { debug: vi.fn(), info: vi.fn(), warn: vi.fn(), error: vi.fn() };
  const gym = await openGym({ ...settings, sandbox: { workers: 1 }, lockWaitMs: 30, log, ...more });
  onTestFinished(() => gym.close());
  const client = connect(gym);
  const play = (step: number, answer: string) => {
    const one = { env: "selfevo", options: SUM, labels: { run: "a", step }, action: submit(answer) };
    return client.grade(Array(10).fill(one));
  };
  return { gym, client, log, play };
}

export function serverRules(emptyPlace: () => Promise<Place>) {
  test("while the store is locked each read says how many records wait, and a run's figures count them", async () => {
    const place = await emptyPlace();
    const { gym, client, play } = await gymAt(place);
    expect(gym.limits.record_bytes).toBe(0);
    await play(0, "4");
    expect(await client.runSummary("a")).toMatchObject({ total: { episodes: 10 }, dropped: 0 });
    const unlock = await place.lock();
    await play(1, "5");
    expect(await client.runSummary("a")).toMatchObject({
      total: { episodes: 20, solve_rate: 0.5 },
      steps: [{ solve_rate: 1 }, { solve_rate: 0 }],
      dropped: 10,
    });
    for (const name of ["export_records", "list_records", "summarize_records", "list_groups"] as const) {
      expect((await client.call(name, {})).dropped, name).toBe(10);
      expect((await client.call(name, { filter: { labels: { step: 0 } } })).dropped, name).toBe(0);
    }
    expect((await client.compareRuns({ run: "a", step: 0 }, { run: "a", step: 1 })).dropped).toBe(10);
    expect(await client.runs()).toMatchObject([{ episodes: 20, dropped: 10 }]);

    const reader = await gymAt(place);
    await reader.client.call("export_records", {});
    expect(reader.log.warn).toHaveBeenCalledWith(expect.stringMatching(/is locked.*may hold records/));

    await unlock();
    const { rows, dropped } = await client.call("export_records", {});
    expect([rows.length, dropped]).toEqual([20, 0]);
    expect(await client.deleteRun("a")).toMatchObject({ records: 20 });
    expect(await client.runs()).toEqual([]);
  });

  test("a row's large tests are stored once, however the row came", async () => {
    const place = await emptyPlace();
    const tests = `# ${randomBytes(150_000).toString("base64")}\nassert f() == 1`;
    const row = { question: "Write f.", grader: { type: "asserts", code: tests } };
    const file = join(tempFolder(), "code.jsonl");
    writeFileSync(file, JSON.stringify(row));
    const { client } = await gymAt(place, { taskSets: { code: file } });
    const [read] = (await client.call("read_rows", { env: "selfevo", rows: [row] })).results;
    const ways = [{ task_set: "code", index: 0 }, read.options, { task: row }, { task: row, budget: 50 }];
    for (const options of ways) {
      for (const seed of [1, 2]) await (await client.reset("selfevo", { seed, options })).close();
      await client.call("list_records", { limit: 1 });
    }
    const [{ bytes }] = await place.query(
      `SELECT (SELECT sum(length(packed)) FROM record_texts) + (SELECT sum(length(lines)) FROM record_blocks) AS bytes`,
    );
    expect(Number(bytes)).toBeLessThan(tests.length);
    const stored = [];
    for await (const record of client.records()) stored.push(record);
    expect(stored.map(({ task }) => task.grader.code)).toEqual(Array(8).fill(tests));
    expect((await client.replay(stored[0])).confirmed).toBe(true);
  });
}
