import { expect, onTestFinished, test } from "vitest";
import { ollamaUrl } from "../../clients/agents/models/ollama-host.js";
import { openModel } from "../../clients/agents/models/open.js";
import { failure, lines, standIn } from "./stand-in.js";

const messages = [{ role: "user" as const, content: "Hi" }];
const tool = { type: "function" as const, function: { name: "calculator", parameters: { type: "object" } } };
const never = () => new Promise(() => {});

async function connected(behaviour = {}, settings = {}) {
  const server = await standIn(behaviour);
  onTestFinished(server.close);
  const model = await openModel({ model: "stand-in", url: server.url, retryDelaysMs: [1, 1], ...settings });
  return { server, model };
}

test.each([
  ["", "http://127.0.0.1:11434"],
  ["box", "http://box:11434"],
  ["box:8080", "http://box:8080"],
  ["box:80", "http://box"],
  [":8080", "http://127.0.0.1:8080"],
  ["::1", "http://[::1]:11434"],
  ["[::1]", "http://[::1]:11434"],
  ["[::]:9", "http://[::1]:9"],
  ["http://box", "http://box"],
  ["https://box/ollama/", "https://box/ollama"],
  ["0.0.0.0", "http://127.0.0.1:11434"],
  ["http://0.0.0.0:5", "http://127.0.0.1:5"],
  [' "box:1" ', "http://box:1"],
])("OLLAMA_HOST %j means %s", (setting, url) => {
  expect(ollamaUrl(setting)).toBe(url);
});

test.each(["ftp://box", "box:99999", "a b"])(
  "OLLAMA_HOST %j is refused with the forms that work",
  (setting) => {
    expect(() => ollamaUrl(setting)).toThrow(/host:port or a URL/);
  },
);

test("OLLAMA_HOST names the server when no address is given", async () => {
  const server = await standIn();
  onTestFinished(server.close);
  const variables = { OLLAMA_HOST: server.url.replace("http://127.0.0.1", "") };
  expect((await openModel({ model: "stand-in", variables })).info.digest).toBe("abc123");
});

test("a server that is not running is named, with the command that starts it", async () => {
  const server = await standIn();
  await server.close();
  await expect(openModel({ model: "stand-in", url: server.url })).rejects.toMatchObject({
    kind: "unreachable",
    message: expect.stringMatching(`${server.url}.*ollama serve`),
  });
});

test("a password in the address is sent, and never shown", async () => {
  const server = await standIn();
  onTestFinished(server.close);
  const error = await openModel({ model: "x", url: server.url.replace("//", "//me:hunter2@") }).catch(
    (e) => e,
  );
  expect(server.requests[0].headers.authorization).toBe(`Basic ${btoa("me:hunter2")}`);
  expect(error.message).toMatch(/ollama pull x/);
  expect(error.message).not.toMatch(/hunter2/);
});

test("every call sets the context and forbids cutting the prompt", async () => {
  const { server, model } = await connected({}, { context: 9000, maxTokens: 50, temperature: 0 });
  await model.chat({ messages, max_tokens: 999 });
  expect(server.chats()[0]).toMatchObject({
    truncate: false,
    shift: false,
    options: { num_ctx: 9000, num_predict: 50, temperature: 0 },
  });
});

test("no seed reaches Ollama as the one that means random", async () => {
  const { server, model } = await connected();
  for (const seed of [0, 2 ** 32 - 1, 2 ** 53 - 1]) await model.chat({ messages, seed });
  const seeds = server.chats().map((body) => body.options.seed);
  expect(seeds[0]).toBe(0);
  expect(Math.max(...seeds)).toBeLessThan(2 ** 31);
});

test("thinking is switched only on a model that has it, and arrives apart from the text", async () => {
  const reply = () => ({ content: "4", thinking: "2 and 2" });
  const thinker = await connected({ reply, capabilities: ["thinking"] });
  expect((await thinker.model.chat({ messages, think: false })).message).toMatchObject(reply());
  expect(thinker.server.chats()[0].think).toBe(false);
  const plain = await connected();
  await plain.model.chat({ messages, think: true });
  expect(plain.server.chats()[0]).not.toHaveProperty("think");
});

test("a tool call's arguments are an object, and its result goes back under the tool's name", async () => {
  const tool_calls = [{ function: { name: "calculator", arguments: { expression: "2+2" } } }];
  const { server, model } = await connected({ reply: () => ({ tool_calls }), capabilities: ["tools"] });
  const { message } = await model.chat({ messages, tools: [tool] });
  expect(message.tool_calls).toMatchObject([{ name: "calculator", input: { expression: "2+2" } }]);
  const result = { role: "tool" as const, content: "4", tool_name: "calculator", call_id: "x" };
  await model.chat({ messages: [...messages, message, result], tools: [tool] });
  expect(server.chats()[1].messages.slice(1)).toEqual([
    { role: "assistant", content: "", thinking: "", tool_calls },
    { role: "tool", tool_name: "calculator", content: "4" },
  ]);
  expect(server.chats()[1]).not.toHaveProperty("format");
});

test.each([
  ["a full queue", () => failure(503, "server busy, please try again"), "busy", 3],
  ["a dead runner", () => failure(500, "llama runner process has terminated"), "crashed", 3],
  [
    "an error in mid-stream",
    () => lines({ message: { content: "Th" } }, { error: "GPU hang" }),
    "crashed",
    3,
  ],
  ["a stream that just stops", () => lines({ message: { content: "Th" } }), "crashed", 3],
  ["a proxy's page", () => new Response("<h1>Bad gateway</h1>", { status: 502 }), "crashed", 3],
  ["a 500 for a bad request", () => failure(500, 'option "seed" must be of type integer'), "refused", 1],
  ["a model too large", () => failure(500, "model requires more system memory"), "refused", 1],
])("%s is a failure, retried only if that can help", async (_, reply, kind, calls) => {
  const { server, model } = await connected({ reply });
  await expect(model.chat({ messages })).rejects.toMatchObject({ kind });
  expect(server.chats()).toHaveLength(calls);
});

test("a server that is still loading its model is waited for", async () => {
  const replies = [failure(503, "Loading model"), { capabilities: ["completion"] }];
  const { model } = await connected({ routes: { "/api/show": () => replies.shift() } });
  expect((await model.chat({ messages })).message.content).toBe("ok");
});

test("a retry gives only the second reply's text", async () => {
  const replies = [lines({ message: { content: "lost" } }, { error: "GPU hang" }), { content: "kept" }];
  const { model } = await connected({ reply: () => replies.shift() });
  expect((await model.chat({ messages })).message.content).toBe("kept");
});

test("an abort hangs up on a call that has sent nothing yet", async () => {
  const controller = new AbortController();
  const reply = () => new Promise(() => controller.abort());
  const { server, model } = await connected({ reply });
  await expect(model.chat({ messages }, controller.signal)).rejects.toMatchObject({ name: "AbortError" });
  await server.requests.at(-1).closed;
});

test("a silent model ends at the caller's time limit, which the error names", async () => {
  const { model } = await connected({ reply: never }, { timeoutSeconds: 0.05 });
  await expect(model.chat({ messages })).rejects.toThrow(/no reply in 0.05 s.*--model-timeout/);
});

test.each([
  [[], { kind: "unloaded" }],
  [[{ name: "other:latest", size: 8, size_vram: 8 }], { kind: "unloaded" }],
  [[{ name: "stand-in:latest", size: 8, size_vram: 0 }], { kind: "cpu" }],
  [[{ name: "stand-in:latest", size: 8, size_vram: 8 }], { kind: "gpu" }],
  [[{ name: "stand-in:latest", size: 8, size_vram: 6 }], { kind: "split", gpu_share: 0.75 }],
])("loaded models %j mean placement %j", async (models, placement) => {
  const { model } = await connected({ routes: { "/api/ps": () => ({ models }) } });
  expect(await model.placement()).toEqual(placement);
});
