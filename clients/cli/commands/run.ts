import { appendFile } from "node:fs/promises";
import type { Command } from "commander";
import { rating } from "../../../envs/core/environment.js";
import { decimal } from "../../agents/bench/figures.js";
import { playEpisode } from "../../agents/play.js";
import { type AgentOptions, addAgentOptions, chooseAgent } from "../options/agent.js";
import { addConnectionOptions, type ConnectionOptions, withClient } from "../options/connection.js";
import { labelOption } from "../options/labels.js";
import { whole } from "../options/settings.js";
import { LiveText } from "../terminal/live-text.js";
import { indent, print } from "../terminal/output.js";
import { describeStep } from "../terminal/step.js";

type RunOptions = AgentOptions & ConnectionOptions & { seed?: number; record?: string };

/** Most of the scripted agent's methods are programs, so a plain run of it asks for Python. */
const FOR_SCRIPT = { tools: ["calculator", "search_tool", "python_code_executor"] };
/** A task on which the scripted agent's quick try fails, so that a first run shows a change of strategy. */
const FIRST_SIGHT = {
  seed: 1,
  options: { task: { question: "What is the remainder when 7^7 is divided by 77?", expected: "28" } },
};

export function define(command: Command): void {
  command
    .argument("[env]", "the environment (default: selfevo-v2, and with no -o an easy task)")
    .option(
      "--seed <n>",
      "the episode's seed (default: the server picks one, unless no task or model is named)",
      whole(0),
    )
    .addOption(labelOption("a label for the record, such as run=first; may be repeated"))
    .option("--record <file>", "append the episode's record, for zerogym replay");
  addAgentOptions(command, "the model-free agent (default: scripted, unless --model is given)");
  addConnectionOptions(command);
  command.action(run);
}

async function run(named: string | undefined, options: RunOptions): Promise<void> {
  const env = named ?? "selfevo-v2";
  const isPlain = !named && Object.keys(options.option).length === 0;
  const isFirstSight = isPlain && !options.model && options.seed === undefined;
  const easy = { difficulty: "easy", ...(!options.model && FOR_SCRIPT) };
  const task = { seed: options.seed, options: isPlain ? easy : options.option };
  const live = new LiveText();
  const agent = await chooseAgent(options, env);
  await withClient(options, async (client) => {
    const { episode, steps } = await playEpisode(client, agent, {
      env,
      ...(isFirstSight ? FIRST_SIGHT : task),
      labels: options.label,
      onReset({ spec, observation }) {
        print(`${spec.env}, seed ${spec.seed}, played by ${agent.label}`);
        print(`options ${JSON.stringify(spec.options)}\n\n${indent(observation.prompt, "  | ")}`);
      },
      onText: (piece) => live.write(piece),
      onStep: (step) => print(describeStep(step, live.end())),
    }).finally(() => live.end());
    const { score, truncated } = episode.outcome;
    // A proposal's score is its learnability, which no word for a solution fits.
    const proposal = steps[0]?.outcome.metadata.valid ? "valid" : "invalid";
    const word = episode.spec.options.role === "propose" ? proposal : rating(score);
    const ending = episode.done ? `${word}${truncated ? ", out of steps" : ""}` : "unfinished";
    print(
      `\nResult: ${ending}. Score ${decimal(score)}, return ${decimal(episode.totalReward, 3)}, steps ${steps.length}.`,
    );
    if (isFirstSight) print("Add --seed N for another task, or --model NAME to let a model play.");
    if (options.record) await appendFile(options.record, `${JSON.stringify(await episode.record())}\n`);
    await episode.close();
  });
}
