import type { Command, OptionValues } from "commander";
import { messageOf } from "../../../envs/core/errors.js";
import { findInterpreter } from "../../../envs/sandbox/interpreter.js";
import type { SandboxSettings } from "../../../envs/sandbox/sandbox.js";
import { startSandbox } from "../../../envs/sandbox/start.js";
import { ModelError } from "../../agents/model.js";
import { type ConnectedModel, DEFAULT_MODEL } from "../../agents/models/open.js";
import { describePlacement } from "../../agents/models/provider.js";
import { addModelOptions, connectModel } from "../options/agent.js";
import { GYM_SETTINGS, gymSettings, SERVE_SETTINGS } from "../options/server.js";
import { addSettings } from "../options/settings.js";
import { print } from "../terminal/output.js";
import { rocmHints } from "./rocm-hints.js";

type Finding = {
  readonly level: "ok" | "warn" | "FAIL" | "skip";
  readonly subject: string;
  readonly text: string;
};

export function define(command: Command): void {
  addModelOptions(command);
  addSettings(command.optionsGroup("Server options:"), GYM_SETTINGS, SERVE_SETTINGS);
  command.optionsGroup("Options:").action(async (options: OptionValues) => {
    for (const findings of [checkSandbox(gymSettings(options).sandbox ?? {}), checkModel(options)]) {
      for await (const { level, subject, text } of findings) {
        print(`${level.padEnd(5)} ${subject.padEnd(13)} ${text.replaceAll("\n", "\n".padEnd(21))}`);
        if (level === "FAIL") process.exitCode = 1;
      }
    }
  });
}

async function* checkSandbox(settings: SandboxSettings): AsyncGenerator<Finding> {
  let subject = "Python";
  try {
    const { version, path } = await findInterpreter(settings.python ?? "python3");
    yield { level: "ok", subject, text: `${version} at ${path}` };
    subject = "sandbox";
    const sandbox = await startSandbox({ ...settings, workers: 1 });
    const { confinement } = sandbox.info;
    await sandbox.close();
    yield confinement === "none"
      ? { level: "warn", subject, text: "Code runs unconfined. Leave --sandbox none out." }
      : { level: "ok", subject, text: `ran a program under ${confinement}` };
  } catch (error) {
    yield { level: "FAIL", subject, text: messageOf(error) };
    if (subject === "Python") yield { level: "skip", subject: "sandbox", text: "needs Python" };
  }
}

/** Environments need no model, so trouble with the default one is only a warning. */
async function* checkModel(options: OptionValues): AsyncGenerator<Finding> {
  const level = options.model ? "FAIL" : "warn";
  const server = /^(openai|anthropic):/.test(options.model ?? "") ? "model server" : "Ollama";
  const answers: Finding = { level: "ok", subject: server, text: "answers" };
  let model: ConnectedModel | undefined;
  try {
    model = await connectModel(options);
    yield answers;
    // Ollama says where a model lies only once it is loaded.
    await model.chat({ messages: [{ role: "user", content: "Say hi." }], max_tokens: 1, think: false });
  } catch (error) {
    const reached = model || (error instanceof ModelError && error.kind === "missing");
    if (reached && !model) yield answers;
    yield { level, subject: reached ? "model" : server, text: messageOf(error) };
    if (!reached) yield { level: "skip", subject: "model", text: options.model || DEFAULT_MODEL };
    yield { level: "skip", subject: "GPU", text: ["needs a model that replies", ...rocmHints()].join("\n") };
    return;
  }

  const { name, tools, thinking, sampling } = model.info;
  const traits = [
    tools ? "native tools" : "tools as text",
    thinking && "thinking",
    sampling.context && `context ${sampling.context}`,
  ];
  yield { level: "ok", subject: "model", text: `${name} replies (${traits.filter(Boolean).join(", ")})` };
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
      return { ...found, level: "warn", text: [found.text, ...rocmHints()].join("\n") };
    case "split":
      return { ...found, level: "warn", text: `${found.text}. Lower --context, or use a smaller model.` };
    default:
      return { ...found, level: "skip" };
  }
}
