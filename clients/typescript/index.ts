import { Client, type ClientSettings } from "./client.js";
import { grpcTransport } from "./grpc-transport.js";
import type { Transport } from "./link.js";
import { type LocalGym, localTransport } from "./local-transport.js";
import { webSocketTransport } from "./websocket-transport.js";

export * from "./exports.js";
export { type RegradeFinding, type RegradeSettings, type RegradeSummary, regrade } from "./regrade.js";

export interface ConnectSettings extends ClientSettings {
  /** A PEM certificate to trust, for a server with TLS. */
  readonly ca?: string;
}

/**
 * Joins a server, or several replicas. `host:port` is gRPC, `grpcs://host:port` is gRPC with TLS, an
 * `http(s)://` or `ws(s)://` address is the WebSocket, and a gym from `openGym` is called in this process.
 * The token defaults to `ZEROGYM_TOKEN`. Nothing is sent until the first call.
 */
export function connect(
  address: string | readonly string[] | LocalGym,
  settings: ConnectSettings = {},
): Client {
  const { token = process.env.ZEROGYM_TOKEN || undefined, ca } = settings;
  const transportOf = (target: string | LocalGym): Transport => {
    if (typeof target !== "string") return localTransport(target);
    if (!/^(http|ws)s?:\/\//.test(target)) return grpcTransport(target, token, ca);
    return webSocketTransport(target, token, async (url, protocols) => {
      const { WebSocket } = await import("ws");
      return new WebSocket(url, protocols, { ca, maxPayload: 0, handshakeTimeout: 10_000 });
    });
  };
  return new Client([address].flat().map(transportOf), settings);
}
