import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import fastify, { type FastifyInstance } from "fastify";
import type { Registry } from "prom-client";
import { type WebSocket, WebSocketServer } from "ws";
import { GymError } from "../../envs/core/errors.js";
import type { Access } from "../access.js";
import type { Gym } from "../gym.js";
import { cannotListen, GOODBYE_MS, type Listener, type Place } from "./listener.js";
import { serveOpenEnv, serveOpenEnvSocket } from "./openenv/index.js";
import { servePlaySocket } from "./websocket.js";

declare module "fastify" {
  interface FastifyContextConfig {
    /** Set on a route that needs no token. */
    public?: boolean;
  }
}

/** WebSockets by their path. Each is served after the same checks of access as any other. */
export type SocketRoutes = Map<string, (socket: WebSocket) => void>;
export type Routes = (app: FastifyInstance, sockets: SocketRoutes) => void;

/** Serves the HTTP routes and the WebSockets on one port. */
export async function listenHttp(gym: Gym, access: Access, place: Place, routes?: Routes): Promise<Listener> {
  const options = { bodyLimit: gym.limits.frame_bytes, forceCloseConnections: true };
  const app = (place.tls ? fastify({ ...options, https: place.tls }) : fastify(options)) as FastifyInstance;

  app.addHook("onRequest", async (request, reply) => {
    const denial = access.check(request.headers, request.routeOptions.config.public);
    if (denial) return reply.code(denial.status).send({ error: denial.error.toBody() });
  });
  app.get("/health", { config: { public: true } }, (_request, reply) =>
    reply.code(gym.healthy ? 200 : 503).send({ status: gym.healthy ? "healthy" : "unhealthy" }),
  );
  let metrics: Promise<Registry> | undefined;
  app.get("/metrics", async (_request, reply) => {
    metrics ??= import("../metrics.js").then(({ createMetrics }) => createMetrics(gym));
    const registry = await metrics;
    return reply.type(registry.contentType).send(await registry.metrics());
  });
  app.get("/v1/ws", (_request, reply) =>
    reply
      .code(426)
      .send({ error: new GymError("INVALID_REQUEST", "open this path as a WebSocket").toBody() }),
  );
  serveOpenEnv(app, gym);
  const addedSockets: SocketRoutes = new Map();
  routes?.(app, addedSockets);

  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: gym.limits.frame_bytes,
    // The default would echo the first offer, which may be the one with the token.
    handleProtocols: (offered) => (offered.has("zerogym") ? "zerogym" : false),
  });
  app.server.on("upgrade", (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    if (request.headers.upgrade?.toLowerCase() !== "websocket") {
      // Some HTTP clients offer HTTP/2 this way. The offer is declined, and the request is read again without it.
      socket.unshift(Buffer.concat([headWithoutUpgrade(request), head]));
      return app.server.emit(place.tls ? "secureConnection" : "connection", socket);
    }
    const denial = access.check(request.headers);
    if (denial) return refuse(socket, denial.status, denial.error);
    const serve = addedSockets.get(request.url ?? "") ?? socketRoute(request.url ?? "", gym);
    if (!serve)
      return refuse(socket, 404, new GymError("NOT_FOUND", "the sockets are /v1/ws and /envs/NAME/ws"));
    sockets.handleUpgrade(request, socket, head, (opened) => {
      // ws answers a frame that breaks its protocol or the size limit with a close code of its own.
      opened.on("error", () => {});
      serve(opened);
    });
  });

  try {
    await app.listen({ host: place.host, port: place.port });
  } catch (error) {
    throw cannotListen(place, "--port", error);
  }
  return {
    port: (app.server.address() as AddressInfo).port,
    async close(): Promise<void> {
      // The last answers go out in the next turn.
      await nextTurn();
      for (const socket of sockets.clients) socket.close(1001, "the server is stopping");
      const timer = setTimeout(() => {
        for (const socket of sockets.clients) socket.terminate();
      }, GOODBYE_MS);
      await app.close();
      clearTimeout(timer);
    },
  };
}

function socketRoute(url: string, gym: Gym): ((socket: WebSocket) => void) | undefined {
  const [path = "", query] = url.split("?", 2);
  if (path === "/v1/ws") return (socket) => servePlaySocket(socket, gym);
  const name = /^\/envs\/([^/]+)\/ws$/.exec(path)?.[1];
  const session = new URLSearchParams(query).get("session_id") ?? undefined;
  return name === undefined ? undefined : (socket) => serveOpenEnvSocket(socket, name, gym, session);
}

function headWithoutUpgrade({ method, url, httpVersion, headersDistinct }: IncomingMessage): Buffer {
  const fields = Object.entries(headersDistinct).flatMap(([name, values = []]) =>
    name === "upgrade" ? [] : values.map((value) => `${name}: ${value}\r\n`),
  );
  return Buffer.from(`${method} ${url} HTTP/${httpVersion}\r\n${fields.join("")}\r\n`, "latin1");
}

function refuse(socket: Duplex, status: number, error: GymError): void {
  const body = JSON.stringify({ error: error.toBody() });
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    "Connection: close",
    "Content-Type: application/json",
    `Content-Length: ${Buffer.byteLength(body)}`,
  ];
  socket.on("error", () => {});
  socket.end(`${head.join("\r\n")}\r\n\r\n${body}`, () => socket.destroy());
}
