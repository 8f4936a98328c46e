import { expect, test } from "vitest";
import { SharedResults } from "../../envs/azr/shared-results.js";

function counted() {
  const work = async () => ({ run: ++work.runs });
  work.runs = 0;
  return work;
}

test("callers share work that is under way, and its result afterwards", async () => {
  const [results, work] = [new SharedResults(10_000), counted()];
  await Promise.all([results.get("a", work), results.get("a", work)]);
  expect(await results.get("a", work)).toEqual({ run: 1 });
});

test("the oldest results are forgotten at the bound", async () => {
  const [results, work] = [new SharedResults(1000), counted()];
  for (let i = 0; i < 10; i++) await results.get(String(i), work);
  expect(await results.get("9", work)).toEqual({ run: 10 });
  expect(await results.get("0", work)).toEqual({ run: 11 });
});

test("a fault of the server is not remembered as a verdict", async () => {
  const results = new SharedResults(1000);
  await expect(results.get("a", () => Promise.reject(new Error("overloaded")))).rejects.toThrow("overloaded");
  expect(await results.get("a", counted())).toEqual({ run: 1 });
});

test("whoever joined the work of a caller that has gone does it anew", async () => {
  const results = new SharedResults(1000);
  const first = results.get("key", () => Promise.reject(new Error("its caller has gone")), { gone: true });
  const joined = results.get("key", async () => ({ own: true }));
  await expect(first).rejects.toThrow("gone");
  expect(await joined).toEqual({ own: true });
});
