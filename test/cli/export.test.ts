import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { expect, onTestFinished, test } from "vitest";
import { modelAgent } from "../../clients/agents/create.js";
import { playEpisode } from "../../clients/agents/play.js";
import { exportRecords } from "../../clients/cli/export/export.js";
import { connect } from "../../clients/typescript/index.js";
import { messagesOf } from "../../server/export/transcript.js";
import { scratchFolder } from "../scratch.js";
import { testServer } from "../server.js";

async function clientOf(settings = {}) {
  const server = await testServer(settings);
  onTestFinished(() => server.close());
  return connect(server.gym);
}

const linesOf = (file) =>
  readFileSync(file, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

test("a reference agent's transcript is the chat that its model had", async () => {
  const client = await clientOf();
  const call = { id: "1", name: "calculator", input: { expression: "6*7" } };
  const replies = [
    { role: "assistant", content: "I will check.", thinking: "Hm.", tool_calls: [call] },
    { role: "assistant", content: "\\boxed{42}" },
  ];
  let seen;
  const model = {
    info: {
      provider: "test",
      name: "two",
      digest: "",
      tools: true,
      thinking: true,
      sampling: { max_tokens: 99 },
    },
    async chat({ messages }) {
      seen = messages;
      return { message: replies.shift(), cut_off: false, prompt_tokens: 1, completion_tokens: 1 };
    },
  };
  const options = { task: { question: "What is 6 * 7?", expected: "42" } };
  const agent = modelAgent(model, "selfevo-v2", "Be brief.");
  const { episode } = await playEpisode(client, agent, { env: "selfevo-v2", options });
  const messages = messagesOf((await client.call("get_record", { episode_id: episode.id })).record);
  expect(messages.map(({ content }) => content)).toEqual([
    ...seen.map(({ content }) => content),
    "\\boxed{42}",
  ]);
  expect(messages[2]).toMatchObject({
    reasoning_content: "Hm.",
    tool_calls: [{ type: "function", function: { name: "calculator", arguments: call.input } }],
  });
});

test("notes of any shape leave the transcript that the steps give", async () => {
  const client = await clientOf();
  const { episode_id } = await client.call("reset", { env: "selfevo", seed: 0, notes: { agent: "mine" } });
  await client.call("step", { episode_id, text: "Hm.", notes: { calls: [null, 1, { messages: "some" }] } });
  const { record } = await client.call("get_record", { episode_id });
  expect(messagesOf(record).at(-1)).toEqual({ role: "assistant", content: "Hm." });
});

test.each(["4ccec63", "e6a6c17"])("what release %s stored exports whole in every format", async (release) => {
  const data = scratchFolder();
  cpSync(`test/store/fixtures/${release}`, data, { recursive: true });
  const client = await clientOf({ data });
  const stored = linesOf(`${data}/records.jsonl`).map((record) => ({ labels: {}, ...record }));
  await exportRecords(client, `${data}/all.jsonl`, {}, {});
  await exportRecords(client, `${data}/all.parquet`, {}, {});
  await exportRecords(client, `${data}/chat.jsonl`, {}, { format: "chat" });
  expect(stored.map(({ spec }) => spec.env)).toContain("selfevo-v1");
  expect(linesOf(`${data}/all.jsonl`)).toEqual(stored);
  const table = await parquetReadObjects({ file: await asyncBufferFromFile(`${data}/all.parquet`) });
  expect(table.map(({ record, prompt, reward }) => [JSON.parse(record), prompt, reward])).toEqual(
    stored.map((record) => [record, record.observation.prompt, record.return]),
  );
  expect(linesOf(`${data}/chat.jsonl`).map((chat) => [chat.episode_id, chat.messages.at(-1).role])).toEqual(
    stored.filter(({ steps }) => steps.length > 0).map(({ episode_id }) => [episode_id, "assistant"]),
  );
});

test("an export goes on past a page with no row, and finds each group's best across pages", async () => {
  const [client, folder] = [await clientOf(), scratchFolder()];
  const options = { task: { question: "What is 6 * 7?", expected: "42" }, interface: "single_turn" };
  const grade = (count, text, started_at) =>
    client.call("grade", {
      items: Array.from({ length: count }, (_, seed) => ({
        reset: { env: "selfevo", seed, options, started_at },
        text,
      })),
    });
  await grade(3, "\\boxed{42}", 1);
  await grade(250, "\\boxed{41}", 2);
  await exportRecords(client, `${folder}/solved`, {}, { solved: true });
  await exportRecords(client, `${folder}/best`, {}, { best: true });
  const best = linesOf(`${folder}/best`);
  expect(linesOf(`${folder}/solved`)).toHaveLength(3);
  expect([best.length, best.filter(({ score }) => score === 1).length]).toEqual([250, 3]);
});

test.each([
  ["run.csv", undefined],
  ["run.jsonl.GZ", undefined],
  ["run.xlsx", "chat"],
  ["run.parquet", "jsonl"],
  ["run.jsonl", "parquet"],
])("the name %s is refused for the format %s", async (name, format) => {
  const folder = scratchFolder();
  await expect(exportRecords({}, `${folder}/${name}`, {}, { format })).rejects.toThrow(/name/);
  expect(readdirSync(folder)).toEqual([]);
});

const FIRST_PAGE = {
  columns: [{ name: "steps", type: "INT64" }],
  rows: [{ line: '{"steps":1}', group: "a", reward: 1 }],
  next_cursor: "more",
};

test.each(["run.jsonl", "run.parquet"])("an export to %s that fails leaves no file", async (name) => {
  const folder = scratchFolder();
  const call = async (_, { cursor }) => (cursor ? Promise.reject(new Error("the server left")) : FIRST_PAGE);
  await expect(exportRecords({ call }, `${folder}/${name}`, {}, {})).rejects.toThrow("the server left");
  expect(readdirSync(folder)).toEqual([]);
});

test.each([
  ["SIGINT", "run.jsonl"],
  ["SIGTERM", "run.parquet"],
])("%s ends an export to %s, and leaves no partial or temporary file", async (signal, name) => {
  const folder = scratchFolder();
  const script = `
    import { exportRecords } from "./dist/clients/cli/export/export.js";
    const hang = () => new Promise((done) => console.log("waiting") ?? setTimeout(done, 60_000));
    const call = async (_, { cursor }) => (cursor ? hang() : ${JSON.stringify(FIRST_PAGE)});
    await exportRecords({ call }, ${JSON.stringify(`${folder}/${name}`)}, {}, { best: true });`;
  const child = spawn(process.execPath, ["--input-type=module", "--eval", script], {
    env: { TMPDIR: folder },
  });
  await once(child.stdout, "data");
  expect(readdirSync(folder)).toEqual([`${name}.${child.pid}.partial`]);
  child.kill(signal);
  expect(await once(child, "close")).toEqual([null, signal]);
  expect(readdirSync(folder)).toEqual([]);
});
