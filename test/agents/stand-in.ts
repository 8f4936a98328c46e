import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

/**
 * A model server on a free port, for what a real one will not do on demand. It speaks Ollama's protocol:
 * `reply(body)` gives a chat's message. `routes` adds or replaces paths; a route returns JSON or a `Response`.
 */
export async function standIn({
  reply = (_body): unknown => ({ content: "ok" }),
  capabilities = ["completion"],
  routes = {},
} = {}) {
  const requests = [];
  const listed = { name: "stand-in:latest", digest: "abc123", size: 100, size_vram: 0 };
  const all = {
    "/api/version": () => ({ version: "0.24.0" }),
    "/api/show": ({ model }) =>
      model === "stand-in" ? { capabilities } : failure(404, `model '${model}' not found`),
    "/api/tags": () => ({ models: [listed] }),
    "/api/ps": () => ({ models: [listed] }),
    "/api/chat": async (body) => {
      const given = await reply(body);
      if (given instanceof Response) return given;
      const { done_reason = "stop", ...message } = given as Record<string, unknown>;
      return lines(
        { message: { role: "assistant", content: "", ...message }, done: false },
        { message: { content: "" }, done: true, done_reason, prompt_eval_count: 10, eval_count: 5 },
      );
    },
    ...routes,
  };
  const server = createServer(async (request, response) => {
    const body = request.method === "POST" ? await json(request) : undefined;
    const path = request.url.split("?")[0];
    const closed = new Promise((resolve) => response.once("close", resolve));
    requests.push({ path, body, headers: request.headers, closed });
    const result = (await all[path]?.(body, request)) ?? failure(404, "no such path");
    const answer = result instanceof Response ? result : Response.json(result);
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    for await (const chunk of answer.body ?? []) response.write(chunk);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    /** The bodies sent to a chat path. */
    chats: () => requests.filter(({ path }) => /chat|messages/.test(path)).map(({ body }) => body),
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

export const failure = (status: number, error: unknown) => Response.json({ error }, { status });

export const lines = (...parts: object[]) =>
  new Response(parts.map((part) => `${JSON.stringify(part)}\n`).join(""));
