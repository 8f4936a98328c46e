// The rules of an upgrade from format 1, whatever the engine.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../../envs/core/package-root.js";
import type { StoreSettings } from "../../server/store/store.js";
import { batchOf, listAll, record, testStore } from "./samples.js";

/** A copy of the stored database, and a way to run SQL on its records. */
type Old = { place: Partial<StoreSettings>; query(sql: string): Promise<unknown[]> };

export function upgradeRules(formatOne: () => Promise<Old>) {
  const expected = JSON.parse(
    readFileSync(packagePath("test/store/fixtures/format-1/contents.json"), "utf8"),
  );

  test("an upgrade that stops at its last statement changes nothing, and the next one finishes", async () => {
    const { place, query } = await formatOne();
    const before = await query("SELECT * FROM records ORDER BY started_at");
    await query("CREATE TABLE record_labels (in_the_way INTEGER)");
    await expect(testStore(place)).rejects.toMatchObject({ code: "STORE_FAILED" });
    expect(await query("SELECT * FROM records ORDER BY started_at")).toEqual(before);
    await query("DROP TABLE record_labels");

    const [store] = await Promise.all([1, 2].map(() => testStore({ ...place, lockWaitMs: 60_000 })));
    expect(await listAll(store, {}, { whole: true })).toEqual(expected.records);
    expect((await store.records.summarize({}, 60)).groups).toEqual(expected.groups);
    expect(await store.records.listRuns({})).toEqual([]);
    const labelled = record(1, { labels: { run: "new" } });
    await store.records.append(batchOf([labelled]));
    expect(await listAll(store, { labels: { run: "new" } }, { whole: true })).toEqual([labelled]);
  });

  test("the labels of dropped records leave the database", async () => {
    const { place, query } = await formatOne();
    const store = await testStore({ ...place, recordBytes: 5000 });
    for (const n of [1, 2, 3]) {
      await store.records.append(batchOf([record(n, { labels: { run: "a", n: `${n}` } }, "x".repeat(4000))]));
    }
    expect(await query("SELECT label FROM record_labels ORDER BY label")).toEqual([
      { label: "n=3" },
      { label: "run=a" },
    ]);
    expect(await query("SELECT run FROM record_cohorts")).toEqual([{ run: "a" }]);
  });
}
