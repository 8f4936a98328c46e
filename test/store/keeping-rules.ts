// The rules of what a store keeps, counts and frees, whatever its engine.

import { randomBytes } from "node:crypto";
import { describe, expect, test } from "vitest";
import { fieldParts } from "../../server/store/records/batch.js";
import { Tallies } from "../../server/store/runs/tallies.js";
import { batchOf, listAll, record, records } from "./samples.js";

const noise = (bytes: number) => randomBytes(bytes).toString("base64");

/** Of ten steps of 60, the first five are failed and the rest solved. */
function trained(n: number, run = "a", padding = "") {
  const labels = { run, step: `${Math.floor(n / 60)}`, group: `${n >> 2}` };
  const score = Number(n >= 300);
  const figures = { score, total_reward: score, measures: { characters: n }, task: `task-${n}` };
  return record(n, { episode_id: `${run}-${n}`, labels, ...figures }, padding);
}

async function fill(store, all, each = 50) {
  for (let n = 0; n < all.length; n += each) await store.records.append(batchOf(all.slice(n, n + each)));
  return store;
}

function talliesOf(list) {
  const tallies = new Tallies();
  for (const { summary } of list) tallies.add(summary);
  return tallies.list();
}

const summaryOf = (store, filter = {}, unwritten = []) =>
  store.records.summarizeRun({ labels: { run: "a" }, ...filter }, true, unwritten);

export function keepingRules(open) {
  describe("missing records", () => {
    test("under a cap a run's figures cover every step, and the dropped records are counted", async () => {
      const all = [...records(30), ...records(600, trained)];
      const [whole, capped] = [
        await fill(await open(), all),
        await fill(await open({ recordBytes: 100_000 }), all),
      ];
      const kept = (await listAll(capped)).length;
      expect(kept).toBeLessThan(300);
      const summary = await summaryOf(capped);
      expect(summary).toEqual(await summaryOf(whole));
      expect(summary.total).toMatchObject({ episodes: 600, solve_rate: 0.5 });
      expect(await capped.records.listRuns({})).toMatchObject([
        { steps: 10, episodes: 600, dropped: 600 - kept },
      ]);
      for (const [filter, dropped] of [
        [{}, 630 - kept],
        [{ labels: { run: "a" } }, 600 - kept],
        [{ labels: { run: "a" }, outcome: "failed" }, 300],
        [{ labels: { run: "a", step: 0 } }, 60],
        [{ labels: { run: "a", step: 9 } }, 0],
        [{ labels: { run: "b" } }, 0],
        [{ family: "logic" }, 0],
      ] as const) {
        expect(await capped.records.dropped(filter), JSON.stringify(filter)).toBe(dropped);
        expect(await whole.records.dropped(filter)).toBe(0);
      }
    });

    test("the figures of lost and of unwritten records are those of stored ones", async () => {
      const all = records(600, trained);
      const expected = await summaryOf(await fill(await open(), all));
      const store = await fill(await open(), all.slice(0, 200));
      await store.records.appendLost(talliesOf([...all.slice(200, 400), record(1)]));
      await fill(store, all.slice(400, 500));
      expect(await summaryOf(store, {}, talliesOf(all.slice(500)))).toEqual(expected);
      expect(await store.records.listRuns({}, talliesOf(all.slice(500)))).toMatchObject([
        { steps: 10, episodes: 600, dropped: 300 },
      ]);
      expect(await store.records.dropped({})).toBe(201);
      expect(await listAll(store, {}, { whole: true })).toHaveLength(300);
    });

    test("steps that were added up agree with their groups, in whatever order records come", async () => {
      const all = records(600, (n) => trained((n * 277) % 600));
      const early = {
        ...all[0],
        summary: { ...all[0].summary, steps: 1, status: "closed", total_reward: -3 },
      };
      const inOrder = all.slice(100).sort((a, b) => a.summary.seed - b.summary.seed);
      const store = await fill(await open(), [early, ...inOrder, ...all.slice(0, 100), trained(600)], 35);
      const summary = await summaryOf(store);
      expect(summary).toEqual(await summaryOf(store, { env: "selfevo" }));
      expect(summary.total).toMatchObject({ episodes: 601, groups: 150, lowest_reward: 0 });
      expect(await store.records.listRuns({})).toEqual(await store.records.listRuns({ env: "selfevo" }));
    });
  });

  describe("deleting a run", () => {
    test("frees its room on disk, and leaves the records that lay among its own whole", async () => {
      const [shared, own] = [{ tests: noise(20_000) }, { tests: noise(4e6) }];
      const holding = (one, task) => ({ ...one, line: ["{", ...fieldParts({ task }), "}"] });
      const others = records(150, (n) => (n % 2 ? trained(n, "b", "line\nbreak") : record(n)));
      const all = records(1500, (n) => trained(n, "a", noise(8000))).flatMap((one, n) =>
        n % 10 ? [one] : [one, others[n / 10]],
      );
      all.push(holding(trained(2000), own), holding(trained(2001), shared), holding(record(2002), shared));
      const store = await fill(await open(), all, 400);
      const before = await store.records.space();

      expect(await store.records.deleteRun("a")).toBe(1502);
      expect(before.bytes - (await store.records.space()).bytes).toBeGreaterThan(15e6);
      const [last, ...left] = await listAll(store, {}, { whole: true });
      expect(JSON.parse(last.line)).toEqual({ task: shared });
      expect(left.map(({ line }) => line)).toEqual(others.map(({ line }) => line).reverse());
      expect(await store.records.listRuns({})).toMatchObject([{ run: "b", episodes: 75 }]);
      expect((await store.records.summarize({}, 5)).groups).toMatchObject([{ episodes: 151 }]);
      expect(await store.records.deleteRun("a")).toBe(0);
      await fill(store, [trained(0)]);
      expect((await summaryOf(store)).total.episodes).toBe(1);
    });

    test("takes its dropped records out of the count, and its room out of the cap", async () => {
      const store = await fill(await open({ recordBytes: 100_000 }), records(600, trained));
      await fill(
        store,
        records(60, (n) => trained(n, "b")),
      );
      await fill(
        store,
        records(100, (n) => trained(600 + n)),
      );
      await store.records.deleteRun("a");
      await fill(
        store,
        records(100, (n) => trained(60 + n, "b")),
      );
      expect(await store.records.dropped({})).toBe(0);
      expect(await store.records.listRuns({})).toMatchObject([{ run: "b", episodes: 160, dropped: 0 }]);
    });
  });
}
