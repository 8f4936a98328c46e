// The JSON-RPC methods that OpenEnv's MCPToolClient calls. A tool call is a step, and is charged as one.

import { randomUUID } from "node:crypto";
import { GymError } from "../../../envs/core/errors.js";
import { isJsonObject, type JsonObject } from "../../../envs/core/json.js";
import type { Gym } from "../../gym.js";
import { errorData, httpStatus } from "./errors.js";
import { actionFor, listTools } from "./mcp-tools.js";
import { objectOf, type Session } from "./session.js";

const RPC = { parse: -32700, request: -32600, method: -32601, params: -32602, server: -32000 } as const;

/** A session lives only as long as its socket, so an id that no socket takes up holds nothing. */
const attached = new WeakMap<Gym, Map<string, Session>>();

/** Lets /mcp reach a socket's session by `id`, until the returned function is called. */
export function attachSession(gym: Gym, env: string, id: string, session: Session): () => void {
  const sessions = attached.get(gym) ?? new Map<string, Session>();
  const key = `${env}/${id}`;
  attached.set(gym, sessions.set(key, session));
  return () => {
    if (sessions.get(key) === session) sessions.delete(key);
  };
}

/** Answers one request. `own` is the session of the socket that carried it, if one did. */
export async function answerMcp(gym: Gym, env: string, request: unknown, own?: Session): Promise<JsonObject> {
  if (!isJsonObject(request) || request.jsonrpc !== "2.0" || typeof request.method !== "string") {
    return failure(null, RPC.request, 'a request needs "jsonrpc": "2.0" and a method');
  }
  const id = request.id ?? null;
  try {
    const result = await run(gym, env, request.method, objectOf(request.params ?? {}, "params"), own);
    if (result) return { jsonrpc: "2.0", id, result };
    return failure(
      id,
      RPC.method,
      "the methods are tools/list, tools/call and openenv/session/create or close",
    );
  } catch (thrown) {
    const error = GymError.from(thrown);
    return failure(id, httpStatus(error) === 422 ? RPC.params : RPC.server, error.message, errorData(error));
  }
}

export function mcpParseFailure(error: GymError): JsonObject {
  return failure(null, RPC.parse, error.message);
}

async function run(
  gym: Gym,
  env: string,
  method: string,
  params: JsonObject,
  own: Session | undefined,
): Promise<JsonObject | undefined> {
  switch (method) {
    case "openenv/session/create":
      return { session_id: randomUUID() };
    case "openenv/session/close":
      return { session_id: params.session_id, closed: true };
    case "tools/list":
      return { tools: listTools(gym.environment(env)) };
    case "tools/call":
      return callTool(gym, env, params, own ?? attached.get(gym)?.get(`${env}/${String(params.session_id)}`));
    default:
      return undefined;
  }
}

async function callTool(gym: Gym, env: string, params: JsonObject, session?: Session): Promise<JsonObject> {
  if (typeof params.name !== "string") throw new GymError("INVALID_REQUEST", "params.name must be a string");
  if (!session) {
    const fix = "connect to /ws?session_id=ID, reset there, and send that id as params.session_id";
    throw new GymError("UNKNOWN_EPISODE", `a tool call needs an episode: ${fix}`);
  }
  const input = objectOf(params.arguments ?? {}, "params.arguments");
  const result = await session.step(actionFor(gym.environment(env), params.name, input));
  const text = result.observation.prompt;
  return { content: [{ type: "text", text }], data: text, structuredContent: result };
}

function failure(id: JsonObject[string], code: number, message: string, data?: JsonObject): JsonObject {
  return { jsonrpc: "2.0", id, error: { code, message, data } };
}
