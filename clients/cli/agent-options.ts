import { readFile } from "node:fs/promises";
import { type Command, InvalidArgumentError, Option } from "commander";
import { messageOf } from "../../envs/core/errors.js";
import { isJsonObject, type Json, type JsonObject } from "../../envs/core/json.js";
import type { Agent } from "../agents/agent.js";
import { BASELINES, type Baseline, baselineAgent, modelAgent } from "../agents/create.js";
import {
  type ConnectedModel,
  DEFAULT_MAX_TOKENS,
  DEFAULT_MODEL,
  DEFAULT_TIMEOUT_SECONDS,
  openModel,
} from "../agents/models/open.js";
import { whole } from "./settings.js";

export type ModelOptions = {
  model?: string;
  modelUrl?: string;
  temperature?: number;
  maxTokens: number;
  context?: number;
  modelTimeout: number;
};

export type AgentOptions = ModelOptions & { agent?: Baseline; instructions?: string; option: JsonObject };

export function addModelOptions(command: Command): Command {
  return command
    .optionsGroup("Model:")
    .addOption(
      new Option(
        "--model <name>",
        `an Ollama model such as ${DEFAULT_MODEL}, openai:NAME or anthropic:NAME`,
      ).env("ZEROGYM_MODEL"),
    )
    .option("--model-url <url>", "its server (default: OLLAMA_HOST, OPENAI_BASE_URL or ANTHROPIC_BASE_URL)")
    .option("--temperature <number>", "sampling temperature (default: the model's own)", nonNegative)
    .option("--max-tokens <n>", "the most tokens in one completion", whole(1), DEFAULT_MAX_TOKENS)
    .option("--context <tokens>", "Ollama's context window (default: 16384)", whole(1))
    .option(
      "--model-timeout <seconds>",
      "the longest wait for one completion",
      whole(1),
      DEFAULT_TIMEOUT_SECONDS,
    )
    .optionsGroup("Options:");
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

export function connectModel(options: ModelOptions): Promise<ConnectedModel> {
  const { model, modelUrl: url, temperature, maxTokens, context, modelTimeout: timeoutSeconds } = options;
  return openModel({ model: model || undefined, url, temperature, maxTokens, context, timeoutSeconds });
}

/** The baseline that is named, else the model, else the scripted baseline. */
export async function chooseAgent(options: AgentOptions, env: string): Promise<Agent> {
  if (options.agent || !options.model) return baselineAgent(options.agent ?? "scripted", env);
  const instructions = await readInstructions(options.instructions);
  return modelAgent(await connectModel(options), env, instructions);
}

/** The text of an instructions file. No file means none. */
export async function readInstructions(file: string | undefined): Promise<string> {
  if (file === undefined) return "";
  try {
    return (await readFile(file, "utf8")).replace(/^\uFEFF/, "");
  } catch (error) {
    throw new Error(`Cannot read the instructions in ${file}: ${messageOf(error)}`);
  }
}

function nonNegative(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a number, 0 or more.");
}

/** A value is JSON where it parses as JSON, and a string otherwise. */
function addOption(text: string, earlier: JsonObject): JsonObject {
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
