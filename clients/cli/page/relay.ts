// Carries chats to the server's model: the page's on a WebSocket, and any other caller's over HTTP.

import type { FastifyInstance, FastifyReply } from "fastify";
import type { WebSocket } from "ws";
import { z } from "zod";
import type { SocketRoutes } from "../../../server/transports/http.js";
import type { ModelSettings } from "../../agents/models/open.js";
import { Chats, REQUEST_BYTES, type Refusal } from "./chats.js";
import { type RelayAnswer, SOCKET_CALLS } from "./frames.js";

/** Proxies drop a connection after a minute of silence, and a model may take longer to begin. */
const PING_MS = 20_000;
const CLOSE = { stopping: 1001, malformed: 1008, tooLarge: 1009 };

const callSchema = z.strictObject({ id: z.int(), chat: z.unknown().optional() });

export function serveRelay(app: FastifyInstance, sockets: SocketRoutes, settings: ModelSettings): void {
  const chats = new Chats(settings);

  app.get("/relay", async () => ({ model: settings.model || null }));
  app.get("/relay/model", (_request, reply) => orRefusal(reply, chats.info()));
  app.post("/relay/chat", { bodyLimit: REQUEST_BYTES }, (request, reply) => {
    const leaving = new AbortController();
    reply.raw.once("close", () => leaving.abort());
    return orRefusal(reply, chats.chat(request.body, leaving.signal));
  });
  sockets.set("/relay/ws", (socket) => serveSocket(socket, chats));

  app.addHook("preClose", async () => chats.stop());
}

function orRefusal(reply: FastifyReply, call: Promise<unknown>): Promise<unknown> {
  return call.catch(({ status, kind, message }: Refusal) =>
    reply.code(status).send({ error: { kind, message } }),
  );
}

/** Closing the socket stops all its generations. */
function serveSocket(socket: WebSocket, chats: Chats): void {
  const leaving = new AbortController();
  const pings = setInterval(() => socket.ping(), PING_MS);
  let underWay = 0;

  function send(answer: RelayAnswer): void {
    // Answers to a caller that has stopped reading would pile up.
    if (socket.bufferedAmount > REQUEST_BYTES) socket.terminate();
    else socket.send(JSON.stringify(answer));
  }

  async function answer({ id, chat }: z.output<typeof callSchema>): Promise<void> {
    underWay++;
    try {
      const call =
        chat === undefined ? chats.info() : chats.chat(chat, leaving.signal, (piece) => send({ id, piece }));
      send({ id, result: await call });
    } catch (error) {
      const { status, kind, message } = error as Refusal;
      if (status === 503) socket.close(CLOSE.stopping, message);
      else send({ id, error: { kind, message } });
    }
    underWay--;
  }

  socket.on("message", (frame: Buffer) => {
    if (frame.length > REQUEST_BYTES) return socket.close(CLOSE.tooLarge);
    const call = callIn(frame);
    if (!call) return socket.close(CLOSE.malformed, 'a frame is JSON like {"id": 1, "chat": {...}}');
    if (underWay < SOCKET_CALLS) return void answer(call);
    const message = `This socket has ${SOCKET_CALLS} calls under way. Try again when one ends.`;
    send({ id: call.id, error: { kind: "busy", message } });
  });
  socket.once("close", () => {
    clearInterval(pings);
    leaving.abort();
  });
}

function callIn(frame: Buffer): z.output<typeof callSchema> | undefined {
  try {
    return callSchema.parse(JSON.parse(frame.toString()));
  } catch {
    return undefined;
  }
}
