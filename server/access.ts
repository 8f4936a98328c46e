import { hash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { GymError } from "../envs/core/errors.js";

const TOKEN_PROTOCOL = "zerogym.token.";

export interface AccessSettings {
  readonly host?: string;
  readonly token?: string;
  /** Allows an address other than loopback with no token. */
  readonly noAuth?: boolean;
  /** Names that the server is reached by, besides addresses, `localhost` and the machine's own name. */
  readonly allowHosts?: readonly string[];
  /** Web pages of other origins that may open sockets. */
  readonly allowOrigins?: readonly string[];
}

export type Denial = { readonly status: 401 | 403; readonly error: GymError };

/** Decides who may talk to the server. */
export class Access {
  readonly #token: Buffer | undefined;
  readonly #hosts: ReadonlySet<string> | "any";
  readonly #origins: ReadonlySet<string>;

  constructor({ host = "127.0.0.1", token, noAuth, allowHosts = [], allowOrigins = [] }: AccessSettings) {
    if (token !== undefined && !/^[\x21-\x7e]+$/.test(token)) {
      throw new Error("the token must be visible ASCII characters with no spaces, and not empty");
    }
    const local = isLoopback(host);
    if (!local && token === undefined && !noAuth) {
      throw new Error(
        `${host} is not a loopback address, so others could reach this server: set --token, or pass --no-auth`,
      );
    }
    this.#token = token === undefined ? undefined : fingerprint(token);
    const names = ["localhost", ...(local ? [] : [host, hostname()]), ...allowHosts];
    // A page that points its own name at a shared server still lacks the token.
    this.#hosts = token !== undefined && !local ? "any" : new Set(names.map((name) => name.toLowerCase()));
    this.#origins = new Set(allowOrigins.map((origin) => origin.toLowerCase().replace(/\/$/, "")));
  }

  get needsToken(): boolean {
    return this.#token !== undefined;
  }

  /** Checks an HTTP request or a WebSocket upgrade. A public route needs no token. */
  check(headers: IncomingHttpHeaders, isPublic = false): Denial | undefined {
    const host = headers.host?.toLowerCase() ?? "";
    const name = host.replace(/:\d*$/, "").replace(/^\[|\]$/g, "");
    if (this.#hosts !== "any" && !isIP(name) && !this.#hosts.has(name)) {
      return forbidden("the Host header is not a name of this server; add the name with --allow-host");
    }
    const origin = headers.origin?.toLowerCase();
    const sameOrigin = origin === undefined || origin === `http://${host}` || origin === `https://${host}`;
    if (!sameOrigin && !this.#origins.has(origin)) {
      return forbidden("the request's Origin is another site; allow it with --allow-origin");
    }
    const error = isPublic
      ? undefined
      : this.checkToken(headers.authorization, headers["sec-websocket-protocol"]);
    return error && { status: 401, error };
  }

  checkToken(authorization: string | undefined, protocols?: string): GymError | undefined {
    const expected = this.#token;
    if (!expected) return undefined;
    const offered = [...tokensInHeader(authorization ?? ""), ...tokensInProtocols(protocols ?? "")];
    if (offered.some((token) => timingSafeEqual(fingerprint(token), expected))) return undefined;
    const cause = offered.length > 0 ? "the token is wrong" : "this server needs a token";
    return new GymError("UNAUTHENTICATED", `${cause}; send the server's as "authorization: Bearer TOKEN"`);
  }
}

function isLoopback(host: string): boolean {
  return host === "localhost" || host === "::1" || (isIP(host) === 4 && host.startsWith("127."));
}

function fingerprint(token: string): Buffer {
  return hash("sha256", token, "buffer");
}

function forbidden(message: string): Denial {
  return { status: 403, error: new GymError("UNAUTHENTICATED", message) };
}

/** Basic credentials let a client that only takes a URL send the token, as `http://:TOKEN@host`. */
function tokensInHeader(header: string): string[] {
  const [scheme = "", value] = header.split(/ +/, 2);
  if (value === undefined) return [];
  if (scheme.toLowerCase() === "bearer") return [value];
  if (scheme.toLowerCase() !== "basic") return [];
  const pair = Buffer.from(value, "base64").toString();
  return [pair.slice(pair.indexOf(":") + 1)];
}

/** A browser cannot set a header on a WebSocket, but it can offer subprotocols. */
function tokensInProtocols(header: string): string[] {
  const offer = header.split(",").find((protocol) => protocol.trim().startsWith(TOKEN_PROTOCOL));
  return offer ? [Buffer.from(offer.trim().slice(TOKEN_PROTOCOL.length), "base64url").toString()] : [];
}
