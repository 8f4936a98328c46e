import { readFile } from "node:fs/promises";
import { type Command, InvalidArgumentError, Option } from "commander";
import { messageOf } from "../../../envs/core/errors.js";
import { isJsonObject } from "../../../envs/core/json.js";
import { decodeText } from "../../../envs/tasks/formats/text.js";

export type Parse = (text: string) => unknown;

/** A flag that can also be set by a `ZEROGYM_*` variable and by a key of the config file. */
export interface Setting {
  /** As commander takes them, such as `--port <number>`. */
  readonly flags: string;
  readonly help: string;
  readonly parse?: Parse;
  readonly default?: string | number;
  /** May be given many times; its variable holds a list with commas. */
  readonly many?: boolean;
}

export function whole(min: number, max = Number.MAX_SAFE_INTEGER): Parse {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${min} to ${max}.`);
  };
}

export const positive: Parse = (text) => {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("Expected a number above 0.");
};

export const byteSize: Parse = (text) => {
  const match = /^(\d+(?:\.\d+)?) ?(?:([KMGT])i?)?B?$/i.exec(text);
  const power = match?.[2] ? "KMGT".indexOf(match[2].toUpperCase()) + 1 : 0;
  const bytes = Math.round(Number(match?.[1]) * 1024 ** power);
  if (bytes > 0) return bytes;
  throw new InvalidArgumentError("Expected a size such as 65536, 64KiB or 2GiB.");
};

export function oneOf(...choices: string[]): Parse {
  return (text) => {
    if (choices.includes(text)) return text;
    throw new InvalidArgumentError(`Expected one of ${choices.join(", ")}.`);
  };
}

const yesOrNo: Parse = (text) => {
  if (/^(1|true|yes|on|0|false|no|off)$/i.test(text)) return /^(1|true|yes|on)$/i.test(text);
  throw new InvalidArgumentError("Expected true or false.");
};

const nameOf = ({ flags }: Setting): string => flags.slice(2).split(" ")[0] as string;
const variableOf = (setting: Setting): string =>
  `ZEROGYM_${nameOf(setting).toUpperCase().replaceAll("-", "_")}`;

/**
 * Adds settings to a command. A flag wins over a variable, and that over the file that the setting `--config`
 * names. `others` are the keys that the file may hold for other commands.
 */
export function addSettings(
  command: Command,
  settings: readonly Setting[],
  others: readonly Setting[] = [],
): void {
  const options = new Map<Setting, Option>();
  for (const setting of settings) {
    const option = new Option(setting.flags, setting.help);
    const parse = setting.parse ?? String;
    if (setting.many) option.argParser((text, before: unknown[] = []) => [...before, parse(text)]);
    else if (option.required) option.argParser(parse);
    if (setting.default !== undefined)
      option.default(parse(String(setting.default)), String(setting.default));
    command.addOption(option);
    options.set(setting, option);
  }
  command.hook("preAction", async () => {
    const path: string | undefined =
      command.getOptionValue("config") ?? (process.env.ZEROGYM_CONFIG || undefined);
    const file =
      path === undefined ? new Map() : await readConfig(path, [...settings, ...others].map(nameOf));
    for (const [setting, option] of options) {
      if (command.getOptionValueSource(option.attributeName()) === "cli") continue;
      const variable = process.env[variableOf(setting)];
      const texts = variable ? (setting.many ? variable.split(",") : [variable]) : file.get(nameOf(setting));
      const source = variable ? variableOf(setting) : `${path}, key ${nameOf(setting)}`;
      if (texts)
        command.setOptionValueWithSource(
          option.attributeName(),
          parsed(setting, option, texts, source),
          "env",
        );
    }
  });
}

function parsed(setting: Setting, option: Option, texts: readonly string[], source: string): unknown {
  try {
    const values = texts.map((text) => (option.required ? (setting.parse ?? String) : yesOrNo)(text));
    if (setting.many) return values;
    if (values.length !== 1) throw new Error("Expected one value.");
    return option.negate ? !values[0] : values[0];
  } catch (error) {
    throw new Error(`${source}: ${messageOf(error)}`);
  }
}

/** Reads each key as the texts that its flag would be given. A mapping stands for `NAME=VALUE` pairs. */
async function readConfig(path: string, names: readonly string[]): Promise<Map<string, string[]>> {
  const { parse } = await import("yaml");
  let document: unknown;
  try {
    const text = decodeText(await readFile(path), { name: "it", settings: true });
    // Every scalar stays text, so that a token such as 007 keeps its digits; errors quote no line of the file.
    document = parse(text, { schema: "failsafe", prettyErrors: false }) ?? {};
  } catch (error) {
    throw new Error(`cannot read the config file ${path}: ${messageOf(error)}`);
  }
  if (!isJsonObject(document)) throw new Error(`${path} must hold keys and values, such as "port: 7860"`);
  const values = new Map<string, string[]>();
  for (const [key, value] of Object.entries(document)) {
    const name = key
      .replace(/(?<=[a-z])[A-Z]/g, "-$&")
      .replaceAll("_", "-")
      .toLowerCase();
    if (!names.includes(name))
      throw new Error(`${path}: unknown key "${key}"; the keys are ${names.join(", ")}`);
    const items = isJsonObject(value)
      ? Object.entries(value).map((pair) => pair.join("="))
      : [value ?? ""].flat();
    values.set(name, items.map(String));
  }
  return values;
}
