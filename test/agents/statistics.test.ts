import { expect, test } from "vitest";
import { meanEstimate, rateDifference, rateEstimate } from "../../clients/agents/bench/statistics.js";
import { compare } from "../../clients/agents/bench/summary.js";

const close = (low, high) => ({ low: expect.closeTo(low, 3), high: expect.closeTo(high, 3) });
const ones = (count, of) => Array.from({ length: of }, (_, place) => Number(place < count));

test("a rate has Wilson's interval", () => {
  expect(rateEstimate(ones(5, 10))).toMatchObject(close(0.2366, 0.7634));
  expect(rateEstimate(ones(0, 20))).toMatchObject(close(0, 0.1611));
});

test.each([
  [2, 12.706],
  [10, 2.262],
  [12, 2.201],
  [30, 2.045],
])("a mean of %i samples has Student's interval", (count, t) => {
  const { high } = meanEstimate(ones(count / 2, count));
  expect((high - 0.5) / (0.5 / Math.sqrt(count - 1))).toBeCloseTo(t, 2);
});

test("one sample gives no interval", () => {
  expect(meanEstimate([0.4])).toEqual({ mean: 0.4 });
});

test("a few pairs that agree do not read as certainty", () => {
  expect(rateDifference([0, 0, 0])).toMatchObject(close(-0.392, 0.392));
});

test("a comparison uses only the seeds that both sides scored", () => {
  const results = (returns) =>
    Object.entries(returns).map(([seed, value]) => ({ group: "", seed, return: value, solved: value === 1 }));
  expect(compare(results({ 1: 0, 2: 0.5, 3: 1 }), results({ 1: 0.5, 2: 1, 4: 0 }))).toMatchObject({
    pairs: 2,
    return: { before: 0.25, after: 0.75, difference: { mean: 0.5 } },
  });
  expect(compare(results({ 1: 0 }), results({ 2: 0 }))).toBeUndefined();
});
