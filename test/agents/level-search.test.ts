import { expect, test } from "vitest";
import { estimateLevel, nextLevel } from "../../clients/agents/bench/level-search.js";

function search(limit, episodes) {
  const trials = [];
  while (trials.length < episodes) {
    const level = nextLevel(trials, 40);
    trials.push({ level, solved: level <= limit });
  }
  return estimateLevel(trials, 40);
}

test.each([-1, 0, 1, 3, 7, 12, 20, 30, 40])(
  "eight episodes find a limit of %i to within a fifth",
  (limit) => {
    const { level, low, high } = search(limit, 8);
    expect(Math.abs(level - limit)).toBeLessThanOrEqual(Math.max(0, limit) / 5);
    expect([low <= limit, limit <= high]).toEqual([true, true]);
  },
);

test("one slip on an easy task does not end the climb", () => {
  const trials = [];
  while (trials.length < 16) {
    const level = nextLevel(trials, 40);
    trials.push({ level, solved: trials.length > 0 && level <= 20 });
  }
  expect(estimateLevel(trials, 40).level).toBeGreaterThan(14);
});
