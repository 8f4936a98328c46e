import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../clients/typescript/index.js";
import { scratchFolder } from "../scratch.js";
import { testServer } from "../server.js";

async function serving(numbers: number[]) {
  const folder = scratchFolder();
  const rows = numbers.map((n) => JSON.stringify({ question: `What is ${n} + ${n}?`, answer: `${2 * n}` }));
  writeFileSync(join(folder, "sums.jsonl"), rows.join("\n"));
  const server = await testServer({ taskSets: { sums: join(folder, "sums.jsonl") } });
  onTestFinished(() => server.close());
  return server;
}

test("a client plays the rows that it first saw, or none", async () => {
  const [first, second] = [await serving([1, 2]), await serving([2, 1])];
  const client = connect([second.url, first.grpcAddress]);
  onTestFinished(() => client.close());
  const start = { seed: 0, options: { task_set: "sums", index: 0 } };
  const grade = async () => (await client.grade([{ env: "selfevo", ...start, action: "\\boxed{2}" }]))[0];
  const mismatch = { code: "SPEC_MISMATCH" };

  expect([await grade(), await grade()]).toMatchObject([{ score: 1 }, mismatch]);
  const episode = await client.reset("selfevo", start);
  await expect(client.reset("selfevo", start)).rejects.toMatchObject(mismatch);
  await first.close();
  await expect(episode.step("\\boxed{2}")).rejects.toMatchObject(mismatch);
  expect((await client.reset("selfevo", { seed: 0 })).done).toBe(false);
});
