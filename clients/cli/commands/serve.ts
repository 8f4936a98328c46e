import { once } from "node:events";
import type { Command, OptionValues } from "commander";
import { startServer } from "../../../server/index.js";
import { createLog } from "../../../server/log.js";
import { modelSettings } from "../options/model.js";
import { GYM_SETTINGS, gymSettings, SERVE_SETTINGS } from "../options/server.js";
import { addSettings } from "../options/settings.js";
import { pageRoutes } from "../page/routes.js";

export function define(command: Command): void {
  addSettings(command, [...SERVE_SETTINGS, ...GYM_SETTINGS]);
  command.action(serve);
}

async function serve(options: OptionValues): Promise<void> {
  if ((options.tlsCert === undefined) !== (options.tlsKey === undefined)) {
    throw new Error("TLS needs both --tls-cert and --tls-key");
  }
  const stop = stopRequest(options.exitWithStdin);
  const log = createLog(options.logLevel);
  const server = await startServer({
    ...gymSettings(options),
    host: options.host,
    port: options.port,
    grpcPort: options.grpcPort,
    token: options.token,
    noAuth: !options.auth,
    allowHosts: options.allowHost,
    allowOrigins: options.allowOrigin,
    tls: options.tlsCert === undefined ? undefined : { cert: options.tlsCert, key: options.tlsKey },
    routes: pageRoutes(modelSettings(options)),
    log,
  });
  const { url, grpcAddress: grpc } = server;
  if (options.sandbox === "none") log.warn("code runs unconfined (--sandbox none)");
  log.info({ url, grpc }, "serving");
  console.log(
    options.json
      ? JSON.stringify({ url, grpc, pid: process.pid })
      : `zerogym is serving\n  page and WebSockets  ${url}\n  gRPC                 ${grpc}`,
  );
  log.info({ cause: await stop }, "stopping");
  await server.close();
  // A loaded module or a call to the model may still hold the event loop.
  process.exit(0);
}

/** Resolves with its cause at the first request to stop. A second signal then ends the process at once. */
function stopRequest(withStdin: boolean): Promise<string> {
  const causes = ["SIGTERM", "SIGINT"].map((signal) => once(process, signal).then(() => signal));
  if (withStdin) {
    const input = process.stdin.resume();
    causes.push(
      new Promise((resolve) => input.on("end", resolve).on("error", resolve)).then(() => "stdin closed"),
    );
    // The pipe alone must not keep a server that failed to start alive.
    input.unref?.();
  }
  return Promise.race(causes);
}
