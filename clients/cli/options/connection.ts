import type { Command, OptionValues } from "commander";
import { type Client, connect } from "../../typescript/index.js";
import { GYM_SETTINGS, gymSettings, SERVE_SETTINGS, TOKEN_SETTING } from "./server.js";
import { addSettings, type Setting } from "./settings.js";

export const SERVER_SETTING: Setting = {
  flags: "--server <address>",
  help: "use a running server: host:port for gRPC, or its http:// address",
  many: true,
};

/** The flags that `addConnectionOptions` adds, parsed. */
export type ConnectionOptions = OptionValues;

/** Lets a command join a server, or run a gym of its own. */
export function addConnectionOptions(command: Command): Command {
  command.optionsGroup("Server options:");
  addSettings(command, [SERVER_SETTING, TOKEN_SETTING, ...GYM_SETTINGS], SERVE_SETTINGS);
  return command.optionsGroup("Options:");
}

/** Gives `work` a client of the server that `--server` names, or else of a gym in this process. */
export async function withClient<T>(
  options: ConnectionOptions,
  work: (client: Client) => Promise<T>,
): Promise<T> {
  const gym = options.server
    ? undefined
    : await (await import("../../../server/open-gym.js")).openGym(gymSettings(options));
  const client = connect(gym ?? options.server, { token: options.token });
  try {
    return await work(client);
  } finally {
    await client.close();
    await gym?.close();
  }
}
