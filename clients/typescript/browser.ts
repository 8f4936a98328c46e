import { Client, type ClientSettings } from "./client.js";
import { type OpenSocket, type Socket, webSocketTransport } from "./websocket-transport.js";

export * from "./exports.js";

const openSocket: OpenSocket = async (url, protocols) => {
  const { WebSocket } = globalThis as unknown as {
    WebSocket: new (url: string, protocols: string[]) => Socket;
  };
  return new WebSocket(url, protocols);
};

/** Joins a server, or several replicas, by base address, such as `http://localhost:7860`. */
export function connect(address: string | readonly string[], settings: ClientSettings = {}): Client {
  const transports = [address].flat().map((base) => webSocketTransport(base, settings.token, openSocket));
  return new Client(transports, settings);
}
