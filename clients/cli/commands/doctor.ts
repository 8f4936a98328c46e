import type { Command, OptionValues } from "commander";
import { messageOf } from "../../../envs/core/errors.js";
import { ModelError } from "../../agents/model.js";
import { type ConnectedModel, DEFAULT_MODEL, openModel } from "../../agents/models/open.js";
import { describePlacement } from "../../agents/models/provider.js";
import { hasAmdCard, rocmHints } from "../doctor/rocm-hints.js";
import { checkServer, type Finding } from "../doctor/server-checks.js";
import { adviceFor, probeTools } from "../doctor/tool-check.js";
import { addModelOptions } from "../options/agent.js";
import { modelSettings } from "../options/model.js";
import { GYM_SETTINGS, gymSettings, SERVE_SETTINGS } from "../options/server.js";
import { addSettings } from "../options/settings.js";
import { print } from "../terminal/output.js";

const CALLS = {
  native: "calls tools natively",
  text: "calls tools in text",
  none: "made no tool call when asked",
  cut_off: "was cut off before a tool call",
};

const cardHints = (): string[] => (hasAmdCard() ? rocmHints() : []);

export function define(command: Command): void {
  addModelOptions(command);
  addSettings(command.optionsGroup("Server options:"), GYM_SETTINGS, SERVE_SETTINGS);
  command.optionsGroup("Options:").action(async (options: OptionValues) => {
    for (const findings of [checkServer(gymSettings(options)), checkModel(options)]) {
      for await (const { level, subject, text } of findings) {
        print(`${level.padEnd(5)} ${subject.padEnd(13)} ${text.replaceAll("\n", "\n".padEnd(21))}`);
        if (level === "FAIL") process.exitCode = 1;
      }
    }
  });
}

/** Environments need no model, so trouble with the default one is only a warning. */
async function* checkModel(options: OptionValues): AsyncGenerator<Finding> {
  const level = options.model ? "FAIL" : "warn";
  const server = /^(openai|anthropic):/.test(options.model ?? "") ? "model server" : "Ollama";
  const answers: Finding = { level: "ok", subject: server, text: "answers" };
  let calls: keyof typeof CALLS;
  let model: ConnectedModel | undefined;
  try {
    model = await openModel(modelSettings(options));
    yield answers;
    for (const text of model.warnings) yield { level: "warn", subject: server, text };
    // This also loads the model, and Ollama says where a model lies only once it is loaded.
    calls = await probeTools(model);
  } catch (error) {
    const reached = model || (error instanceof ModelError && error.kind === "missing");
    if (reached && !model) yield answers;
    yield { level, subject: reached ? "model" : server, text: messageOf(error) };
    if (!reached) yield { level: "skip", subject: "model", text: options.model || DEFAULT_MODEL };
    yield { level: "skip", subject: "GPU", text: ["needs a model that replies", ...cardHints()].join("\n") };
    return;
  }

  const { name, thinking, sampling } = model.info;
  const traits = [CALLS[calls], thinking && "thinking", sampling.context && `context ${sampling.context}`];
  yield { level: "ok", subject: "model", text: `${name} replies (${traits.filter(Boolean).join(", ")})` };
  const advice = adviceFor(calls, model.info);
  if (advice) yield { level: "warn", subject: "tools", text: advice };
  yield await checkPlacement(model).catch((error) => ({
    level: "warn",
    subject: "GPU",
    text: messageOf(error),
  }));
}

async function checkPlacement(model: ConnectedModel): Promise<Finding> {
  const placement = await model.placement();
  const found = { subject: "GPU", text: `the model runs on ${describePlacement(placement)}` };
  switch (placement.kind) {
    case "gpu":
      return { ...found, level: "ok" };
    case "cpu":
      return { ...found, level: "warn", text: [found.text, ...cardHints()].join("\n") };
    case "split":
      return { ...found, level: "warn", text: `${found.text}. Lower --context, or use a smaller model.` };
    default:
      return { ...found, level: "skip" };
  }
}
