import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { pageRoutes } from "../../clients/cli/page/routes.js";
import { protocolsFor } from "../../clients/typescript/websocket-transport.js";
import { standIn } from "../agents/stand-in.js";
import { testServer } from "../server.js";

const HELLO = { messages: [{ role: "user", content: "hello" }] };

async function relayed(modelSettings = {}, serverSettings = {}) {
  const model = await standIn(modelSettings);
  const routes = pageRoutes({ model: "stand-in", url: model.url, variables: {}, maxTokens: 100 });
  const server = await testServer({ routes, ...serverSettings });
  onTestFinished(async () => void (await Promise.all([server.close(), model.close()])));
  const chat = (body: unknown, { headers = {}, signal = undefined } = {}) =>
    fetch(`${server.url}/relay/chat`, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
      signal,
    });
  return { model, server, chat };
}

test("the relay calls only the model that the server was set up with, within its limits", async () => {
  const { model, server, chat } = await relayed();
  const other = await standIn();
  onTestFinished(() => other.close());
  for (const extra of [{ url: other.url }, { host: other.url }, { model: "other" }]) {
    expect((await chat({ ...HELLO, ...extra })).status).toBe(400);
  }
  expect(model.requests).toEqual([]);

  expect(await (await chat({ ...HELLO, max_tokens: 1e6 })).json()).toMatchObject({
    message: { content: "ok" },
  });
  expect(model.chats()).toMatchObject([{ model: "stand-in", options: { num_predict: 100 } }]);
  expect(other.requests).toEqual([]);
  expect(await (await fetch(`${server.url}/relay/model`)).text()).not.toContain(new URL(model.url).host);
});

test("the token guards the relay but not the page's files, and another site reaches neither", async () => {
  const { model, server, chat } = await relayed({}, { token: "secret" });
  const authorization = "Bearer secret";
  for (const path of ["relay", "relay/model"])
    expect((await fetch(`${server.url}/${path}`)).status).toBe(401);
  expect((await chat(HELLO)).status).toBe(401);
  expect((await chat(HELLO, { headers: { authorization, origin: model.url } })).status).toBe(403);
  expect(model.requests).toEqual([]);
  expect((await chat(HELLO, { headers: { authorization } })).status).toBe(200);

  const page = await fetch(server.url);
  expect(page.headers.get("content-security-policy")).toMatch(/default-src 'none'; script-src 'self'/);
  const files = [...(await page.text()).matchAll(/(?:src|href)="(.+?)"/g)];
  expect(files).toHaveLength(3);
  for (const [, file] of files) expect((await fetch(`${server.url}/${file}`)).status).toBe(200);
});

test("chats beyond the bound are refused, and a visitor who leaves stops the generation", async () => {
  const { model, chat } = await relayed({ reply: () => new Promise(() => {}) });
  const leaving = new AbortController();
  const waiting = Array.from({ length: 8 }, () => chat(HELLO, leaving).catch(() => "left"));
  await vi.waitFor(() => expect(model.chats()).toHaveLength(8), { timeout: 60_000 });
  expect(await (await chat(HELLO)).json()).toMatchObject({ error: { kind: "busy" } });
  leaving.abort();
  expect(await Promise.all(waiting)).toEqual(Array(8).fill("left"));
  await Promise.all(model.requests.map(({ closed }) => closed));
});

async function socketTo({ url }, token = undefined, headers = {}) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/relay/ws`, protocolsFor(token), { headers });
  const answers = [];
  socket.on("message", (frame) => answers.push(JSON.parse(String(frame))));
  await once(socket, "open");
  return { socket, answers, send: (call) => socket.send(JSON.stringify(call)) };
}

test("the relay's socket needs the token and the page's origin, and streams only the server's own model", async () => {
  const { model, server } = await relayed({}, { token: "secret" });
  await expect(socketTo(server)).rejects.toThrow("401");
  await expect(socketTo(server, "wrong")).rejects.toThrow("401");
  await expect(socketTo(server, "secret", { origin: model.url })).rejects.toThrow("403");
  const { socket, answers, send } = await socketTo(server, "secret");
  send({ id: 1, chat: { ...HELLO, model: "other" } });
  send({ id: 2, chat: { ...HELLO, max_tokens: 1e6 } });
  await vi.waitFor(() => expect(answers).toHaveLength(3), { timeout: 60_000 });
  expect(answers).toMatchObject([
    { id: 1, error: { kind: "refused" } },
    { id: 2, piece: { kind: "content", text: "ok" } },
    { id: 2, result: { message: { content: "ok" } } },
  ]);
  expect(model.chats()).toMatchObject([{ model: "stand-in", options: { num_predict: 100 } }]);
  socket.send("{");
  expect((await once(socket, "close"))[0]).toBe(1008);
});

test("a socket has four chats at a time, and one that closes gives its turns to those that wait", async () => {
  const { model, server } = await relayed({ reply: () => new Promise(() => {}) });
  const callers = [];
  for (const content of ["first", "second", "gone", "last"]) {
    const caller = await socketTo(server);
    for (let id = 0; id < 5; id++) caller.send({ id, chat: { messages: [{ role: "user", content }] } });
    await once(caller.socket, "message");
    expect(caller.answers).toMatchObject([{ id: 4, error: { kind: "busy" } }]);
    callers.push(caller.socket);
  }
  await vi.waitFor(() => expect(model.chats()).toHaveLength(8), { timeout: 60_000 });
  for (const socket of [callers[2], callers[0]]) {
    socket.close();
    await once(socket, "close");
  }
  await vi.waitFor(() => expect(model.chats()).toHaveLength(12), { timeout: 60_000 });
  expect(model.chats().at(-1).messages[0].content).toBe("last");
  expect(JSON.stringify(model.chats())).not.toContain("gone");
});

test("a server with no model says how to give it one", async () => {
  const server = await testServer({ routes: pageRoutes() });
  onTestFinished(() => server.close());
  expect(await (await fetch(`${server.url}/relay`)).json()).toEqual({ model: null });
  expect((await (await fetch(`${server.url}/relay/model`)).json()).error.message).toMatch(/--model/);
});
