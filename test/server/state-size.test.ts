import { expect, test } from "vitest";
import { stateSize } from "../../server/episodes/memory/state-size.js";

const [old, wide] = ["x".repeat(10_000), "≈".repeat(10_000)];

test.each([
  ["a field", { a: old, b: wide }, { a: old }],
  ["a list", [old, wide], [old]],
  ["a map", new Map(Object.entries({ a: old, b: wide })), new Map([["a", old]])],
])("only the text that a step adds to %s counts, by its size in the heap", (_, state, before) => {
  expect(stateSize(state, before)).toBe(20_016);
});

test("a state with a cycle is measured to an end", () => {
  const state: Record<string, unknown> = {};
  Object.assign(state, { left: state, right: state });
  expect(stateSize(state, null)).toBeLessThan(1_000_000);
});
