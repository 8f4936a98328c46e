import { Agent, type Response as FetchResponse, fetch, type RequestInit } from "undici";
import { messageOf } from "../../../envs/core/errors.js";
import { isJsonObject } from "../../../envs/core/json.js";
import { type Mistake, ModelError, type ModelErrorKind } from "../model.js";

// Node's own fetch gives up after 300 silent seconds, which a queued request on a CPU can exceed.
// The caller's signal is the only time limit here.
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

/** What to do about a kind of failure, for one provider. */
export type Fixes = Partial<Record<ModelErrorKind, string>>;

/** A failure that a server reported, with its own words apart from our advice. */
class ServerError extends ModelError {
  said = "";
}

/** A model server's HTTP address. Its failures are `ModelError`s that name the fix. */
export class Endpoint {
  /** Without the user name and password, so it can be shown. */
  readonly url: string;
  readonly #authorization: string | undefined;
  readonly #fixes: Fixes;

  constructor(address: string, key: string | undefined, fixes: Fixes) {
    const url = URL.parse(address);
    if (!url || !/^https?:$/.test(url.protocol)) {
      throw new ModelError("refused", "The model's address must be a URL such as http://127.0.0.1:8000/v1.");
    }
    const login = decodeURIComponent(`${url.username}:${url.password}`);
    const basic = login === ":" ? undefined : `Basic ${Buffer.from(login).toString("base64")}`;
    this.#authorization = key ? `Bearer ${key}` : basic;
    this.#fixes = { busy: "It is busy or still loading its model; try again shortly.", ...fixes };
    this.url = (url.origin + url.pathname).replace(/\/+$/, "");
  }

  /** Like `fetch`, but a response comes back only when its status is a success. */
  async fetch(url: string, init: RequestInit): Promise<Response> {
    const headers = {
      "content-type": "application/json",
      ...(this.#authorization && { authorization: this.#authorization }),
    };
    const response = await fetch(url, { ...init, headers, dispatcher }).catch((error: Error) => {
      throw this.failure("unreachable", messageOf(error.cause ?? error) || "no connection");
    });
    if (response.ok) return response as Response;
    const reason = reasonIn(await response.text().catch(() => ""));
    throw this.failure(classify(response.status, reason), reason, response);
  }

  failure(
    kind: ModelErrorKind,
    said: string,
    response?: Pick<FetchResponse, "status" | "headers">,
  ): ModelError {
    const verb = kind === "unreachable" ? "cannot be reached" : "failed";
    const reason = `${response?.status ?? ""} ${said}`.trim();
    const message = `The model server at ${this.url} ${verb} (${reason}). ${this.#fixes[kind] ?? ""}`.trim();
    return Object.assign(new ServerError(kind, message, retryAfterMs(response?.headers)), { said });
  }
}

/** `Retry-After` holds seconds or a date. */
export function retryAfterMs(headers: { get(name: string): string | null } | undefined): number | undefined {
  const text = headers?.get("retry-after");
  if (!text) return undefined;
  const wait = Number.isNaN(Number(text)) ? Date.parse(text) - Date.now() : Number(text) * 1000;
  return wait > 0 ? wait : undefined;
}

/** Model servers tell some failures apart only in words. */
export function classify(status: number, reason: string): ModelErrorKind {
  if (status === 401 || status === 403) return "denied";
  if (status === 404) return "missing";
  if (status === 408 || status === 429 || status === 503 || status === 529) return "busy";
  // Such an error quotes the completion, whose words say nothing of the server.
  if (status >= 500 && isUnparsed(reason)) return "crashed";
  if (/context (length|window|size)|prompt is too long/i.test(reason)) return "context";
  // Ollama answers 500 to some bad requests and to a model that does not fit in memory, and llama.cpp to tools.
  if (status < 500 || /invalid format|must be of type|requires (more|--jinja)/i.test(reason))
    return "refused";
  return "crashed";
}

/** How servers word a completion whose tool call they cannot read: first Ollama, then llama.cpp. */
const UNPARSED = [
  /^error parsing tool call|^invalid tool call|^empty function name|XML syntax error|^expected element type </,
  /^Failed to parse input at pos|model produced output that does not match|^Invalid diff:/,
  /^llama-server returned invalid tool call arguments/,
];

/** Ollama passes llama.cpp's errors on after these words, its crashes too. */
const PASSED_ON = /^llama-server chat error: (map\[code:\d+ message:)?/;

function isUnparsed(said: string, ownWordings: readonly RegExp[] = []): boolean {
  return [...UNPARSED, ...ownWordings].some((wording) => wording.test(said.replace(PASSED_ON, "")));
}

/** The model's own mistakes that a server reports as an error. A request that it refuses can have the same words. */
export function mistakeIn(error: unknown, ...ownWordings: RegExp[]): Mistake | undefined {
  if (error instanceof ModelError && error.kind !== "crashed") return undefined;
  const said = error instanceof ServerError ? error.said : messageOf(error);
  if (/token repeat limit/i.test(said)) return "repetition";
  return isUnparsed(said, ownWordings) ? "malformed_call" : undefined;
}

function reasonIn(body: string): string {
  try {
    const parsed: unknown = JSON.parse(body);
    const error = isJsonObject(parsed) ? (parsed.error ?? parsed) : parsed;
    const message = isJsonObject(error) ? error.message : error;
    return typeof message === "string" ? message : body;
  } catch {
    return body;
  }
}
