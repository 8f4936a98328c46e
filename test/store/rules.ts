// The rules that every store holds, whatever its engine.

import { describe, expect, test } from "vitest";
import type { StoreSettings } from "../../server/store/store.js";
import { keepingRules } from "./keeping-rules.js";
import { runRules } from "./run-rules.js";
import { batchOf, listAll, record, records, task, testStore, version } from "./samples.js";
import { timelineRules } from "./timeline-rules.js";

const AWKWARD = "a\0b \u00010041 \ud800 😀 '\"; DROP TABLE records; -- ? $1 % \\";

/** `emptyPlace` names a new, empty store. */
export function storeRules(emptyPlace: () => Promise<Partial<StoreSettings>>) {
  const open = async (settings = {}) => testStore({ ...(await emptyPlace()), ...settings });
  const ids = (listed) => listed.map(({ summary }) => summary.episode_id);

  describe("records", () => {
    test("a record comes back exactly, whatever its text and numbers", async () => {
      const store = await open();
      const numbers = { seed: 2 ** 53 - 1, score: 0.1 + 0.2, total_reward: -1e-300 };
      const odd = record(1, { episode_id: AWKWARD, family: AWKWARD, ...numbers }, AWKWARD);
      await store.records.append(batchOf([]));
      await store.records.append(batchOf([record(0), odd, record(2, { episode_id: "a" })]));
      expect(await store.records.get(AWKWARD)).toBe(odd.line);
      expect(await store.records.get("absent")).toBeUndefined();
      expect(await listAll(store, { family: AWKWARD }, { whole: true })).toEqual([odd]);
      expect(ids(await listAll(store, {}, { limit: 1 }))).toEqual(["a", AWKWARD, "episode-0"]);
    });

    test("a rebuilt episode is kept once, as the copy that got furthest", async () => {
      const store = await open();
      const copies = [
        record(1, { steps: 1, status: "closed", score: 0 }),
        record(1, { steps: 3, status: "closed", score: 0 }),
        record(1, { steps: 3, total_reward: 0.5 }),
      ];
      await store.records.append(batchOf([copies[0], copies[1], record(2)]));
      await store.records.append(batchOf([copies[2], copies[0], copies[2]]));
      await store.records.append(batchOf([copies[1]]));
      expect(await listAll(store, {}, { whole: true })).toEqual([record(2), copies[2]]);
      const { groups } = await store.records.summarize({}, 10);
      expect(groups).toMatchObject([{ episodes: 2, finished: 2, solved: 2, total_reward: 1.5 }]);
      expect(await store.records.summarize({ outcome: "unfinished" }, 10)).toEqual({
        groups: [],
        timeline: [],
      });
    });

    test("an id used twice names its latest record", async () => {
      const store = await open();
      const later = record(2, { episode_id: "same" });
      await store.records.append(batchOf([later, record(1, { episode_id: "same" })]));
      expect(await store.records.get("same")).toBe(later.line);
      expect(await listAll(store)).toHaveLength(2);
    });

    test("pages hold each record once, newest first, while more arrive", async () => {
      const store = await open();
      const sameTimes = records(25, (n) =>
        record(n, { episode_id: `e${n + 10}`, started_at: Math.floor(n / 7) }),
      );
      await store.records.append(batchOf(sameTimes));
      const first = await store.records.list({ filter: {}, limit: 10, whole: false });
      await store.records.append(batchOf([record(99)]));
      const rest = await store.records.list({
        filter: {},
        limit: 15,
        cursor: first.nextCursor,
        whole: false,
      });
      expect(ids([...first.records, ...rest.records])).toEqual(ids(sameTimes).reverse());
      expect(rest.nextCursor).toBe("");
      expect(first.records[0]).not.toHaveProperty("line");
      await expect(
        store.records.list({ filter: {}, limit: 1, cursor: "x", whole: false }),
      ).rejects.toMatchObject({
        code: "INVALID_REQUEST",
      });
    });

    test("a page of large records is cut short, and the cursor goes on from there", async () => {
      const store = await open();
      await store.records.append(batchOf(records(3, (n) => record(n, {}, "x".repeat(n ? 3e6 : 9e6)))));
      expect((await store.records.list({ filter: {}, limit: 3, whole: true })).records).toHaveLength(2);
      expect(ids(await listAll(store, {}, { whole: true }))).toEqual(["episode-2", "episode-1", "episode-0"]);
    });

    test("filters and totals agree on environment, family, buffer and outcome", async () => {
      const store = await open();
      await store.records.append(
        batchOf([
          record(0, { score: 0.9 }),
          record(1, { score: 0.5, family: "logic", status: "truncated", total_reward: 0.25 }),
          record(2, { score: 0.49, env: "selfevo-v2" }),
          record(3, { status: "closed", steps: 0, score: 0, total_reward: 0 }),
          record(4, {
            env: "azr-v1",
            family: "",
            buffer: "main",
            role: "propose",
            score: 0,
            steps: 1,
            total_reward: -1,
          }),
          record(5, { env: "selfevo-vision-v1", family: "" }),
        ]),
      );
      for (const [filter, seeds] of [
        [{ env: "", family: "" }, [5, 4, 3, 2, 1, 0]],
        [{ env: "selfevo" }, [3, 2, 1, 0]],
        [{ env: "selfevo-v2" }, [2]],
        [{ family: "logic" }, [1]],
        [{ buffer: "main" }, [4]],
        [{ outcome: "excellent" }, [5, 0]],
        [{ outcome: "partial" }, [1]],
        [{ outcome: "failed", env: "selfevo" }, [2]],
        [{ outcome: "unfinished" }, [3]],
        [{ family: "%" }, []],
      ] as const) {
        expect((await listAll(store, filter)).map(({ summary }) => summary.seed)).toEqual(seeds);
        const { groups, timeline } = await store.records.summarize(filter, 60);
        expect(groups.reduce((sum, group) => sum + group.episodes, 0)).toBe(seeds.length);
        expect(timeline.map((point) => point.started_at % 10)).toEqual(seeds.toReversed());
      }
      const { groups } = await store.records.summarize({}, 1);
      expect(groups.slice(0, 3)).toMatchObject([
        { env: "azr-v1", role: "propose", episodes: 1, solved: 0, ended_at_once: 1, total_reward: -1 },
        {
          family: "arithmetic",
          episodes: 2,
          finished: 1,
          solved: 1,
          ended_at_once: 0,
          unplayed: 1,
          total_reward: 1,
        },
        { family: "logic", episodes: 1, finished: 1, solved: 0, total_reward: 0.25 },
      ]);
    });

    test("a long timeline counts every record once, oldest first", async () => {
      const store = await open();
      await store.records.append(batchOf(records(9000, (n) => record(n, { score: Number(n >= 4500) }))));
      for (const points of [4, 60]) {
        const { timeline } = await store.records.summarize({}, points);
        expect(timeline).toHaveLength(points);
        expect(timeline.reduce((sum, point) => sum + point.episodes, 0)).toBe(9000);
        expect(timeline[0].solved).toBe(0);
        expect(timeline.at(-1).solved).toBe(timeline.at(-1).episodes);
      }
      expect(await store.records.get("episode-17")).toBe(record(17, { score: 0 }).line);
    });

    test("the size cap drops the oldest records, and never a buffer", async () => {
      const store = await open({ recordBytes: 200_000 });
      await store.buffers.publish(version(0), [task("a")]);
      const all = records(600, (n) => record(n, {}, "x".repeat(1000)));
      for (let n = 0; n < all.length; n += 50) await store.records.append(batchOf(all.slice(n, n + 50)));
      const kept = await listAll(store, {}, { whole: true });
      const bytes = kept.reduce((sum, { line }) => sum + line.length, 0);
      expect(bytes).toBeLessThan(200_000);
      expect(bytes).toBeGreaterThan(150_000);
      expect(kept).toEqual(all.slice(-kept.length).reverse());
      expect((await store.records.summarize({}, 5)).groups).toMatchObject([{ episodes: kept.length }]);
      expect(await store.records.get("episode-0")).toBeUndefined();
      expect(await store.buffers.tasksAt("main", "deduction", [0])).toEqual([task("a")]);

      await store.records.append(batchOf([record(600, {}, "x".repeat(300_000))]));
      expect(ids(await listAll(store))).toContain("episode-600");
    });
  });

  runRules(open);
  keepingRules(open);
  timelineRules(open);

  describe("buffers", () => {
    test("a version holds its own tasks and those before it, by position in each mode", async () => {
      const { buffers } = await open();
      const odd = { ...task(AWKWARD), task: { z: AWKWARD, a: [2 ** 53 - 1] } };
      const many = Array.from({ length: 300 }, (_, n) => task(`t${n}`, "induction", "same"));
      expect(await buffers.publish(version(0), [task("a"), task("b", "abduction")])).toBe(true);
      expect(await buffers.publish(version(1), [...many, odd])).toBe(true);
      expect(await buffers.publish(version(2), [])).toBe(true);

      expect(await buffers.tasksAt("main", "deduction", [1, 0, 1])).toEqual([odd, task("a"), odd]);
      expect(await buffers.tasksAt("main", "induction", [...many.keys()])).toEqual(many);
      await expect(buffers.tasksAt("main", "abduction", [1])).rejects.toMatchObject({ code: "NOT_FOUND" });
      expect(await buffers.known("main", 0, ["hash-a", odd.hash, "other"])).toEqual(["hash-a"]);
      expect(await buffers.known("main", 1, [odd.hash, "other"])).toEqual([odd.hash]);
      expect([await buffers.shapes("main", 0), await buffers.shapes("main", 2)]).toEqual([2, 4]);
      expect(await buffers.version("main")).toEqual(version(2));
      expect(await buffers.version("main", 0)).toEqual(version(0));
      expect(await buffers.version("main", 2 ** 32)).toBeUndefined();
      expect(await buffers.history("main", 1)).toEqual([version(0), version(1)]);
    });

    test("a commit that is refused or fails halfway changes nothing", async () => {
      const { buffers } = await open();
      await buffers.publish(version(0), [task("a")]);
      expect(await buffers.publish(version(0, "main", "other"), [task("b")])).toBe(false);
      await expect(buffers.publish(version(1), [task("b", "abduction"), task("a")])).rejects.toMatchObject({
        code: "STORE_FAILED",
      });
      expect(await buffers.list()).toEqual([version(0)]);
      expect(await buffers.known("main", 1, ["hash-b"])).toEqual([]);
      expect(await buffers.publish(version(1), [task("b")])).toBe(true);
    });

    test("a branch starts from its version and goes its own way", async () => {
      const { buffers } = await open();
      for (const [n, name] of ["a", "b", "c"].entries()) await buffers.publish(version(n), [task(name)]);
      expect(await buffers.branch("main", 1, "Side")).toBe(true);
      expect(await buffers.branch("main", 2, "Side")).toBe(false);
      await expect(buffers.branch("main", 3, "late")).rejects.toMatchObject({ code: "NOT_FOUND" });
      expect(await buffers.list()).toEqual([version(1, "Side"), version(2)]);
      await buffers.publish(version(2, "Side"), [task("d")]);
      expect(await buffers.tasksAt("Side", "deduction", [1, 2])).toEqual([task("b"), task("d")]);
      expect(await buffers.tasksAt("main", "deduction", [2])).toEqual([task("c")]);
    });
  });

  test("servers that start at once share one store, and exactly one racing commit wins", async () => {
    const place = await emptyPlace();
    const stores = await Promise.all([1, 2, 3].map(() => testStore({ ...place, lockWaitMs: 60_000 })));
    for (let number = 0; number < 5; number++) {
      const racers = [...stores, ...stores];
      const won = await Promise.all(
        racers.map((store, n) =>
          store.buffers.publish(version(number, "main", `${n}`), [task(`${number}-${n}`)]),
        ),
      );
      expect(won.filter(Boolean)).toHaveLength(1);
      const winner = won.indexOf(true);
      expect(await stores[0].buffers.version("main")).toEqual(version(number, "main", `${winner}`));
      expect(await stores[1].buffers.tasksAt("main", "deduction", [number])).toEqual([
        task(`${number}-${winner}`),
      ]);
    }
    const branched = await Promise.all(stores.map((store, n) => store.buffers.branch("main", n, "side")));
    expect(branched.filter(Boolean)).toHaveLength(1);

    await Promise.all(
      stores.map((store, n) => store.records.append(batchOf(records(600, (k) => record(k + 300 * n))))),
    );
    expect(await listAll(stores[2], {}, { whole: true })).toEqual(records(1200).reverse());
    expect((await stores[0].records.summarize({}, 5)).groups).toMatchObject([{ episodes: 1200 }]);
  });

  test("closing finishes the writes in progress, and refuses later ones", async () => {
    const place = await emptyPlace();
    const store = await testStore(place);
    const committed = store.buffers.publish(version(0), [task("a")]);
    const appended = store.records.append(batchOf(records(500)));
    await store.close();
    await Promise.all([committed, appended]);
    await expect(store.buffers.list()).rejects.toMatchObject({ code: "UNAVAILABLE" });
    const reopened = await testStore(place);
    expect(await reopened.buffers.list()).toEqual([version(0)]);
    expect(await listAll(reopened)).toHaveLength(500);
  });
}
