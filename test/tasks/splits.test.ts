import { afterAll, beforeAll, expect, test } from "vitest";
import { testServer } from "../server.js";
import { jsonLines, scratchFiles } from "./files.js";

const save = scratchFiles();
const ROWS = Array.from({ length: 400 }, (_, n) => ({
  question: n < 200 ? `What is ${n} + 1?` : ` what is\n${n - 200}+1? `,
  answer: (n % 200) + 1,
}));
const NAMED = ["train", "Test", "validation", "train"].map((split, n) => ({ ...ROWS[n], split }));
let server;

beforeAll(async () => {
  const taskSets = {
    plain: save("plain.jsonl", jsonLines(ROWS)),
    named: save("named.jsonl", jsonLines(NAMED)),
  };
  server = await testServer({ taskSets });
});
afterAll(() => server.close());

const list = async (task_set, choice) =>
  (await server.gym.call("list_split", { env: "selfevo", task_set, ...choice })).indexes;
const reset = (options, seed = 0) => server.gym.call("reset", { env: "selfevo", seed, options });

test("a share holds out about that many rows, never parts duplicates, and is the same for a caller's rows", async () => {
  const [held, rest] = await Promise.all(
    ["test", "train"].map((split) => list("plain", { split, test_share: 0.25 })),
  );
  expect([...held, ...rest].sort((a, b) => a - b)).toEqual([...ROWS.keys()]);
  expect(Math.abs(held.length - 100)).toBeLessThan(35);
  expect(held.every((index) => held.includes((index + 200) % 400))).toBe(true);
  const { results } = await server.gym.call("read_rows", { env: "selfevo", rows: ROWS });
  expect([...ROWS.keys()].filter((index) => results[index].place < 0.25)).toEqual(held);
});

test("a split column picks the rows, and an index is a row's number in the whole set", async () => {
  expect([await list("named", { split: "train" }), await list("named", { split: "test" })]).toEqual([
    [0, 3],
    [1],
  ]);
  const drawn = new Set();
  for (let seed = 0; seed < 20; seed++)
    drawn.add((await reset({ task_set: "named", split: "train" }, seed)).spec.options.index);
  expect(drawn).toEqual(new Set([0, 3]));
  await expect(reset({ task_set: "named", split: "train", index: 1 })).rejects.toThrow(
    /index 1 .* not a train row/,
  );
});

test("a split with no column and no share is an error, and no split is every row", async () => {
  await expect(reset({ task_set: "plain", split: "test" })).rejects.toThrow(
    /no "split" column; give test_share/,
  );
  expect(await list("named", {})).toEqual([0, 1, 2, 3]);
});

test("a specification with a share starts its episode again", async () => {
  const [index] = await list("plain", { split: "test", test_share: 0.25 });
  for (const choice of [{ index }, { split: "test" }]) {
    const { spec, outcome } = await reset({ task_set: "plain", test_share: 0.25, ...choice });
    expect((await server.gym.call("reset", { spec })).outcome).toEqual(outcome);
  }
});
