// Carries the page's chat requests to the one model that the server was set up with. A request holds
// messages and nothing else: it cannot name a model or an address, and never sees a key.

import type { FastifyInstance, FastifyReply } from "fastify";
import { messageOf } from "../../../envs/core/errors.js";
import { type Model, ModelError, type ModelErrorKind } from "../../agents/model.js";
import { modelRequestSchema } from "../../agents/model-request.js";
import type { ModelSettings } from "../../agents/models/open.js";

const MOST_CHATS = 8;
const BODY_BYTES = 8 * 1024 * 1024;

export function serveRelay(app: FastifyInstance, settings: ModelSettings): void {
  const chats = new Set<AbortController>();
  let stopping = false;
  let opening: Promise<Model> | undefined;

  /** Opens the model on first use, so that the server starts without it, and tries again after a failure. */
  function model(): Promise<Model> {
    opening ??= import("../../agents/models/open.js")
      .then(({ openModel }) => openModel(settings))
      .catch((error: unknown) => {
        opening = undefined;
        throw error;
      });
    return opening;
  }

  async function relay(reply: FastifyReply, call: (model: Model) => unknown): Promise<unknown> {
    if (!settings.model) {
      return refuse(reply, 404, "missing", "This server has no model. Start it with --model NAME.");
    }
    try {
      return await call(await model());
    } catch (error) {
      // The page asks again after a 503, until a server is back.
      if (stopping) return refuse(reply, 503, "unreachable", "The server is stopping.");
      return refuse(reply, 502, error instanceof ModelError ? error.kind : "refused", messageOf(error));
    }
  }

  app.get("/relay", async () => ({ model: settings.model || null }));

  app.get("/relay/model", (_request, reply) => relay(reply, ({ info }) => info));

  app.post("/relay/chat", { bodyLimit: BODY_BYTES }, async (request, reply) => {
    const parsed = modelRequestSchema.safeParse(request.body);
    if (!parsed.success) {
      const faults = parsed.error.issues
        .slice(0, 3)
        .map(({ path, message }) => `${path.join(".") || "body"}: ${message}`);
      return refuse(reply, 400, "refused", `The chat request is not valid (${faults.join("; ")}).`);
    }
    if (chats.size >= MOST_CHATS) {
      return refuse(
        reply,
        429,
        "busy",
        `${MOST_CHATS} chats are waiting for the model. Try again when one ends.`,
      );
    }
    const chat = new AbortController();
    chats.add(chat);
    // A visitor who leaves stops the generation.
    reply.raw.once("close", () => chat.abort());
    try {
      return await relay(reply, (opened) => opened.chat(parsed.data, chat.signal));
    } finally {
      chats.delete(chat);
    }
  });

  app.addHook("preClose", async () => {
    stopping = true;
    for (const chat of chats) chat.abort();
  });
}

function refuse(reply: FastifyReply, status: number, kind: ModelErrorKind, message: string): FastifyReply {
  return reply.code(status).send({ error: { kind, message } });
}
