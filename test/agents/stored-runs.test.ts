import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { testServer } from "../server.js";
import { cli, readLines, scratchFolder } from "./cli.js";
import { standIn } from "./stand-in.js";

let server: Awaited<ReturnType<typeof testServer>>;
beforeAll(async () => {
  server = await testServer();
});
afterAll(() => server.close());

/** A copy of a bench folder and an agent version that the first release wrote, with the stand-in as its model. */
async function stored() {
  const cwd = scratchFolder();
  cpSync("test/agents/fixtures/first-release", cwd, { recursive: true });
  const model = await standIn({ capabilities: ["tools"] });
  onTestFinished(model.close);
  return { cwd, model, flags: `--server ${server.url} --model stand-in --model-url ${model.url}` };
}

test("a stored bench is extended with its own environment and limits, and its records stay as they are", async () => {
  const { cwd, model, flags } = await stored();
  const records = () => readFileSync(join(cwd, "bench/records.jsonl"), "utf8");
  const before = records();
  const { stdout } = await cli(cwd, `bench ${flags} --agent floor --episodes 2 --out bench`);
  expect(stdout).toMatch(/workspace-v1.*earlier run in this folder: 2\./s);
  expect(model.chats()).toMatchObject([{ options: { num_predict: 4096, num_ctx: 16_384 } }]);
  expect(records().startsWith(before)).toBe(true);
  expect(readLines(join(cwd, "bench/records.jsonl"))).toHaveLength(4);
});

test("a stored agent version replays, and improve goes on from it", async () => {
  const { cwd, model, flags } = await stored();
  const start = "--instructions improve-v1/AGENTS.md --edit --cases 1 --runs 1";
  const [replayed, improved] = await Promise.all([
    cli(cwd, `replay improve-v1/records.jsonl --server ${server.url}`),
    cli(cwd, `improve ${flags} ${start}`),
  ]);
  expect(replayed.stdout).toContain("1 of 1 records confirmed");
  expect(improved).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\s*Warning.*--cases 1/) });
  expect(model.chats()[0].messages[0]).toEqual({ role: "system", content: "Read the notes first.\n" });
});
