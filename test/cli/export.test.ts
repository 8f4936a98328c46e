import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { modelAgent } from "../../clients/agents/create.js";
import { playEpisode } from "../../clients/agents/play.js";
import { exportRecords } from "../../clients/cli/export/export.js";
import { messagesOf } from "../../clients/cli/export/transcript.js";
import { connect } from "../../clients/typescript/index.js";
import { scratchFolder } from "../scratch.js";
import { testServer } from "../server.js";

test("a reference agent's transcript is the chat that its model had", async () => {
  const client = connect((await testServer()).gym);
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

test.each(["run.jsonl", "run.parquet"])("an export to %s that fails leaves no file", async (name) => {
  const folder = scratchFolder();
  const records = {
    [Symbol.asyncIterator]: () => ({ next: () => Promise.reject(new Error("the server left")) }),
  };
  await expect(exportRecords(`${folder}/${name}`, records, {})).rejects.toThrow("the server left");
  expect(readdirSync(folder)).toEqual([]);
});
