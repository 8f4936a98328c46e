import { readFile } from "node:fs/promises";
import { isIP } from "node:net";
import { createSecureContext } from "node:tls";
import { messageOf } from "../envs/core/errors.js";
import { Access, type AccessSettings } from "./access.js";
import type { Gym } from "./gym.js";
import { type GymSettings, openGym } from "./open-gym.js";
import type { Routes } from "./transports/http.js";
import type { Listener, Place } from "./transports/listener.js";

export interface ServerSettings extends GymSettings, AccessSettings {
  /** For HTTP and the WebSockets. 7860 by default; 0 takes a free one. */
  readonly port?: number;
  /** 50051 by default; 0 takes a free one. */
  readonly grpcPort?: number;
  /** Paths of PEM files. */
  readonly tls?: { readonly cert: string; readonly key: string };
  /** Adds routes to the HTTP server. */
  readonly routes?: Routes;
}

export interface Server {
  readonly url: string;
  /** `host:port`. */
  readonly grpcAddress: string;
  readonly gym: Gym;
  /** Finishes the requests under way, writes every record and stops. */
  close(): Promise<void>;
}

/** Starts a gym and serves it on every transport. It resolves when episodes can be played. */
export async function startServer(settings: ServerSettings = {}): Promise<Server> {
  const access = new Access(settings);
  const { host = "127.0.0.1", port = 7860, grpcPort = 50051 } = settings;
  const tls = settings.tls && (await readTls(settings.tls));
  // The transports load while the sandbox's processes start.
  const [gym, { listenGrpc }, { listenHttp }] = await Promise.all([
    openGym(settings),
    import("./transports/grpc.js"),
    import("./transports/http.js"),
  ]);
  const listeners: Listener[] = [];
  const stop = async (): Promise<void> => {
    await gym.close();
    await Promise.all(listeners.map((listener) => listener.close()));
  };
  try {
    // HTTP comes last, so that /health answers only when every transport does.
    listeners.push(await listenGrpc(gym, access, { host, port: grpcPort, tls }));
    listeners.push(await listenHttp(gym, access, { host, port, tls }, settings.routes));
  } catch (error) {
    await stop();
    throw error;
  }
  const [grpc, http] = listeners as [Listener, Listener];
  const name = isIP(host) === 6 ? `[${host}]` : host;
  let stopping: Promise<void> | undefined;
  return {
    url: `${tls ? "https" : "http"}://${name}:${http.port}`,
    grpcAddress: `${name}:${grpc.port}`,
    gym,
    close: () => (stopping ??= stop()),
  };
}

async function readTls(paths: NonNullable<ServerSettings["tls"]>): Promise<Place["tls"]> {
  try {
    const tls = { cert: await readFile(paths.cert), key: await readFile(paths.key) };
    createSecureContext(tls);
    return tls;
  } catch (error) {
    throw new Error(`--tls-cert and --tls-key must name a PEM certificate and its key: ${messageOf(error)}`);
  }
}
