// The rules of a timeline over many segments, whatever the engine.

import { expect, test } from "vitest";
import { batchOf, record, records } from "./samples.js";

const COUNT = 18_000;

/** When the episode that arrives as the nth started. */
const ORDERS = {
  "one that was open throughout": (n) => (n === COUNT - 100 ? -5_000_000 : n),
  "the last first": (n) => COUNT - n,
  "any order, with ties": (n) => Math.floor(((n * 7919) % COUNT) / 3),
};

export function timelineRules(open): void {
  test.each(Object.entries(ORDERS))(
    "a point holds just the episodes of its time: %s",
    async (_name, startOf) => {
      const store = await open();
      const all = records(COUNT, (n) =>
        record(n, {
          started_at: 1e12 + startOf(n),
          score: Number(n % 7 > 2),
          family: n % 2 ? "logic" : "arithmetic",
          ...(n % 50 === 0 && { labels: { run: "a" } }),
        }),
      );
      // The second reading must see what the newest segment has gained.
      await store.records.append(batchOf(all.slice(0, -150)));
      await store.records.summarize({}, 60);
      await store.records.append(batchOf(all.slice(-150)));
      for (const [filter, matches] of [
        [{}, () => true],
        [{ family: "logic" }, ({ family }) => family === "logic"],
        [{ labels: { run: "a" } }, ({ labels }) => labels],
      ] as const) {
        const { timeline } = await store.records.summarize(filter, 60);
        const summaries = all.map(({ summary }) => summary).filter(matches);
        const expected = timeline.map(({ started_at: from }, index) => {
          const to = timeline[index + 1]?.started_at ?? Infinity;
          const own = summaries.filter(({ started_at }) => started_at >= from && started_at < to);
          return { episodes: own.length, solved: own.filter(({ score }) => score).length };
        });
        expect(timeline).toMatchObject(expected);
        expect(expected.reduce((sum, point) => sum + point.episodes, 0)).toBe(summaries.length);
        expect(Math.max(...expected.map((point) => point.episodes))).toBeLessThan(summaries.length / 4);
      }
    },
  );
}
