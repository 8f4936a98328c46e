import { expect, onTestFinished, test, vi } from "vitest";
import { pageRoutes } from "../../clients/cli/page/routes.js";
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

test("a server with no model says how to give it one", async () => {
  const server = await testServer({ routes: pageRoutes() });
  onTestFinished(() => server.close());
  expect(await (await fetch(`${server.url}/relay`)).json()).toEqual({ model: null });
  expect((await (await fetch(`${server.url}/relay/model`)).json()).error.message).toMatch(/--model/);
});
