import { type Command, InvalidArgumentError, Option, type OptionValues } from "commander";
import { messageOf } from "../../../envs/core/errors.js";
import { isJsonObject, type Json, type JsonObject } from "../../../envs/core/json.js";
import { readText } from "../../../envs/tasks/formats/text.js";
import type { Agent } from "../../agents/agent.js";
import { BASELINES, type Baseline, baselineAgent, modelAgent } from "../../agents/create.js";
import { type ConnectedModel, openModel } from "../../agents/models/open.js";
import { SERVER_SETTING } from "./connection.js";
import { MODEL_SETTINGS, modelSettings } from "./model.js";
import { GYM_SETTINGS, SERVE_SETTINGS } from "./server.js";
import { addSettings } from "./settings.js";

export type AgentOptions = {
  model?: string;
  agent?: Baseline;
  instructions?: string;
  encoding?: string[];
  option: JsonObject;
};

export function addModelOptions(command: Command): Command {
  addSettings(command.optionsGroup("Model options:"), MODEL_SETTINGS, [
    ...GYM_SETTINGS,
    ...SERVE_SETTINGS,
    SERVER_SETTING,
  ]);
  return command.optionsGroup("Options:");
}

export function addAgentOptions(command: Command, baselineHelp: string): Command {
  command
    .option(
      "-o, --option <name=value>",
      "a reset option, or a JSON object of them; repeatable",
      addOption,
      {},
    )
    .addOption(new Option("--agent <baseline>", baselineHelp).choices(BASELINES))
    .option("--instructions <file>", "an AGENTS.md file: the model's system prompt");
  return addModelOptions(command);
}

export async function connectModel(options: OptionValues, urlFlag?: string): Promise<ConnectedModel> {
  const model = await openModel({ ...modelSettings(options), urlFlag });
  for (const warning of model.warnings) console.error(`Warning: ${warning}`);
  return model;
}

/** The baseline that is named, else the model, else the scripted baseline. */
export async function chooseAgent(options: AgentOptions, env: string): Promise<Agent> {
  if (options.agent || !options.model) return baselineAgent(options.agent ?? "scripted", env);
  const instructions = await readInstructions(options.instructions, options.encoding);
  return modelAgent(await connectModel(options), env, instructions);
}

/** The text of an instructions file. No file means none. */
export async function readInstructions(
  file: string | undefined,
  encodings?: readonly string[],
): Promise<string> {
  if (file === undefined) return "";
  try {
    return await readText(file, encodings);
  } catch (error) {
    throw new Error(`Cannot read the instructions: ${messageOf(error)}`);
  }
}

/** A value is JSON where it parses as JSON, and a string otherwise. */
export function addOption(text: string, earlier: JsonObject): JsonObject {
  const whole = readJson(text);
  if (isJsonObject(whole)) return { ...earlier, ...whole };
  const [, name, value = ""] = /^(\w+)=(.*)$/s.exec(text) ?? [];
  if (!name)
    throw new InvalidArgumentError(`Write difficulty=easy, or JSON such as '{"difficulty":"easy"}'.`);
  return { ...earlier, [name]: readJson(value) ?? value };
}

function readJson(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}
