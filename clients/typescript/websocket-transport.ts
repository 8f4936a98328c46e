import { type ErrorBody, GymError } from "../../envs/core/errors.js";
import type { Transport } from "./link.js";

/** The part of the standard WebSocket that browsers and the `ws` package share. */
export interface Socket {
  send(text: string): void;
  close(): void;
  addEventListener(type: "open" | "close" | "error", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
}

export type OpenSocket = (url: string, protocols: string[]) => Promise<Socket>;

const NO_UPGRADE =
  "answers HTTP but opens no WebSocket; a proxy must pass on the Upgrade and Connection headers (see docs/guides/operating.md)";

/** Reaches `/v1/ws` below a base address, with JSON frames. */
export function webSocketTransport(
  base: string,
  givenToken: string | undefined,
  openSocket: OpenSocket,
): Transport {
  const url = new URL(base);
  const token = givenToken ?? (decodeURIComponent(url.password) || undefined);
  const path = url.pathname.replace(/\/(v1\/ws)?$/, "");
  const address = `${url.protocol.replace("ws", "http")}//${url.host}${path}`;
  const lost = (): GymError => new GymError("UNAVAILABLE", `no connection to ${address}`);
  return {
    address,
    async open({ onResponses, onClose }) {
      const socket = await openSocket(`${address.replace("http", "ws")}/v1/ws`, protocolsFor(token));
      socket.addEventListener("error", () => {});
      const opened = await new Promise<boolean>((resolve) => {
        socket.addEventListener("open", () => resolve(true));
        socket.addEventListener("close", () => resolve(false));
      });
      if (!opened) throw (await refusal(`${address}/v1/ws`, token)) ?? lost();
      socket.addEventListener("message", ({ data }) => onResponses(JSON.parse(String(data)).responses));
      socket.addEventListener("close", () => onClose(lost()));
      return { send: (requests) => socket.send(JSON.stringify({ requests })), close: () => socket.close() };
    },
  };
}

/** A browser cannot set a header on a WebSocket, so the token goes as a subprotocol. */
export function protocolsFor(token: string | undefined): string[] {
  return token === undefined ? ["zerogym"] : ["zerogym", `zerogym.token.${base64url(token)}`];
}

/** A browser hides why a socket was refused, so the same path is asked over HTTP. */
async function refusal(url: string, token: string | undefined): Promise<GymError | undefined> {
  try {
    const headers: Record<string, string> = token === undefined ? {} : { authorization: `Bearer ${token}` };
    const response = await fetch(url, { headers, signal: AbortSignal.timeout(5000) });
    // The server is there, and asks for the WebSocket that was just refused.
    if (response.status === 426) return new GymError("UNAVAILABLE", `${url} ${NO_UPGRADE}`);
    if (response.status === 401 && !response.headers.get("content-type")?.includes("json"))
      return new GymError("UNAUTHENTICATED", `a proxy before ${url} asks for its own credentials`);
    const { error } = (await response.json()) as { error: ErrorBody };
    return error.code === "UNAUTHENTICATED" ? GymError.fromBody(error) : undefined;
  } catch {
    return undefined;
  }
}

function base64url(text: string): string {
  const binary = String.fromCharCode(...new TextEncoder().encode(text));
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
