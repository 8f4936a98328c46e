import { type Command, InvalidArgumentError, type OptionValues } from "commander";
import { isJsonObject, type JsonObject } from "../../../envs/core/json.js";
import { startSandbox } from "../../../envs/sandbox/start.js";
import { checkPython } from "../../../server/hosts/python/check.js";
import { isPython } from "../../../server/hosts/python/load.js";
import { GYM_SETTINGS, gymSettings, SERVE_SETTINGS } from "../options/server.js";
import { addSettings, whole } from "../options/settings.js";
import { print } from "../terminal/output.js";

export function define(command: Command): void {
  command
    .argument("<file...>", "Python files, packages or modules' names, with environments or task families")
    .option("--options <json>", "the options to reset with", jsonObject)
    .option(
      "--action <json>",
      'one more action to try, such as {"text": "50"}',
      (text, given: JsonObject[] = []) => [...given, jsonObject(text)],
    )
    .option("--episodes <number>", "seeds to play (default: 8)", whole(1));
  addSettings(command.optionsGroup("Server options:"), GYM_SETTINGS, SERVE_SETTINGS);
  command.optionsGroup("Options:").action(check);
}

async function check(files: string[], flags: OptionValues): Promise<void> {
  const other = files.find((file) => !isPython(file));
  if (other) throw new Error(`${other} is not a Python file; check JavaScript with checkEnvironment`);
  const settings = gymSettings(flags);
  const sandbox = await startSandbox({ ...settings.sandbox, workers: 1 });
  try {
    const given = { options: flags.options, actions: flags.action, episodes: flags.episodes };
    const findings = await checkPython(files, given, sandbox, settings.hosts);
    if (findings.size === 0) throw new Error("there is no environment or task family to check");
    for (const [name, faults] of findings) {
      print(faults.length > 0 ? [`${name} fails its check:`, ...faults].join("\n- ") : `${name}: ok`);
      if (faults.length > 0) process.exitCode = 1;
    }
  } finally {
    await sandbox.close();
  }
}

function jsonObject(text: string): JsonObject {
  try {
    const value: unknown = JSON.parse(text);
    if (isJsonObject(value)) return value;
  } catch {
    // The message below covers both faults.
  }
  throw new InvalidArgumentError("Expected a JSON object.");
}
