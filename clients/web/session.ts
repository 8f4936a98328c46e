// The page's tie to its server: the token, the client, and whether the server answers.

import { messageOf } from "../../envs/core/errors.js";
import { type Client, connect, type ResponseOf } from "../typescript/browser.js";
import { protocolsFor } from "../typescript/websocket-transport.js";
import { Kept } from "./kept.js";

/** What a view needs from the server. */
export type Session = ResponseOf<"list_environments"> & {
  readonly client: Client;
  /** The name of the model behind the relay. */
  readonly model: string | null;
};

export type Link =
  | { readonly kind: "connecting" | "online" }
  | { readonly kind: "locked"; readonly wrongToken: boolean }
  | { readonly kind: "offline"; readonly cause: string };

const CHECK_MS = 2500;
const CHECK_TIMEOUT_MS = 10_000;
/** How long a call rides out a lost connection before its view shows the error. */
const RETRY_SECONDS = 30;
const TOKEN_KEY = "zerogym.token";

/** Relative to the page, so that it also works below a proxy's path. */
export const SERVER_URL = new URL(".", location.origin + location.pathname).href.replace(/\/$/, "");

export const link = new Kept<Link>({ kind: "connecting" });
/** It stays while the server is away, so that the views keep what they show. */
export const session = new Kept<Session | undefined>(undefined);

let token = sessionStorage.getItem(TOKEN_KEY) ?? undefined;
let client: Client | undefined;

export function hasToken(): boolean {
  return token !== undefined;
}

export function openSocket(path: string): WebSocket {
  return new WebSocket(`${SERVER_URL.replace("http", "ws")}/${path}`, protocolsFor(token));
}

export async function enterToken(entered: string): Promise<void> {
  if (!/^[!-~]+$/.test(entered)) return link.set({ kind: "locked", wrongToken: true });
  token = entered;
  sessionStorage.setItem(TOKEN_KEY, entered);
  // Open episodes belong to a client that has the old token.
  if (client) location.reload();
  else await check();
}

/** Checks the server for as long as the page is open. */
export async function watchServer(): Promise<void> {
  for (;;) {
    const { kind } = link.value;
    if (kind === "connecting" || (kind !== "locked" && !document.hidden)) await check();
    await new Promise((resolve) => setTimeout(resolve, CHECK_MS));
  }
}

async function check(): Promise<void> {
  try {
    const response = await fetch(`${SERVER_URL}/relay`, {
      headers: token ? { authorization: `Bearer ${token}` } : {},
      cache: "no-store",
      signal: AbortSignal.timeout(CHECK_TIMEOUT_MS),
    });
    if (response.status === 401) {
      link.set({ kind: "locked", wrongToken: hasToken() });
      token = undefined;
      return sessionStorage.removeItem(TOKEN_KEY);
    }
    if (!response.ok) throw new Error(`It answered with status ${response.status}.`);
    const { model } = await response.json();
    if (link.value.kind === "online") return;
    // A server that has come back may have another model or other environments.
    client ??= connect(SERVER_URL, { token, retrySeconds: RETRY_SECONDS });
    session.set({ ...(await client.call("list_environments", {})), client, model });
    link.set({ kind: "online" });
  } catch (error) {
    const silent = error instanceof TypeError || error instanceof DOMException;
    link.set({ kind: "offline", cause: silent ? "" : messageOf(error) });
  }
}
