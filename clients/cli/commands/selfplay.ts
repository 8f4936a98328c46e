import type { Command } from "commander";
import { readAnswer } from "../../../envs/azr/completion.js";
import type { TextAction } from "../../../envs/core/environment.js";
import type { Agent } from "../../agents/agent.js";
import { concurrently } from "../../agents/bench/concurrently.js";
import { decimal, percent, signed } from "../../agents/bench/figures.js";
import { type Generate, type Iteration, type Sample, SelfPlay } from "../../typescript/index.js";
import { type AgentOptions, addAgentOptions, chooseAgent } from "../options/agent.js";
import { addConnectionOptions, type ConnectionOptions, withClient } from "../options/connection.js";
import { whole } from "../options/settings.js";
import { interruptible } from "../terminal/interrupt.js";
import { indent, print } from "../terminal/output.js";
import { Progress } from "../terminal/progress.js";

const LINE_WIDTH = 70;

type SelfPlayOptions = AgentOptions &
  ConnectionOptions & {
    env: string;
    iterations: number;
    tasks: number;
    seedTasks?: number;
    buffer: string;
    seed: number;
    concurrency: number;
  };

export function define(command: Command): void {
  command
    .option("--env <name>", "the environment; a bare name means its newest version", "azr")
    .option("--iterations <n>", "iterations to play", whole(1), 3)
    .option("--tasks <n>", "episodes for each role and mode in an iteration", whole(1, 10_000), 2)
    .option(
      "--seed-tasks <n>",
      "tasks in each mode that seeding aims for (default: 4 times --tasks)",
      whole(0, 40_000),
    )
    .option("--buffer <name>", "the buffer; one that exists is continued", "selfplay")
    .option("--seed <n>", "the run's seed", whole(0), 0)
    .option("--concurrency <n>", "completions sampled at once", whole(1), 4);
  addAgentOptions(command, "the model-free agent (default: scripted, unless --model is given)");
  addConnectionOptions(command);
  command.addHelpText(
    "after",
    "\nFor the paper's plain reward of 1 - s to a proposer, add -o learnability=paper.",
  );
  command.action(run);
}

async function run(options: SelfPlayOptions): Promise<void> {
  const { env, iterations, tasks, seedTasks, buffer, seed } = options;
  const agent = await chooseAgent(options, env);
  await interruptible((signal) =>
    withClient(options, async (client) => {
      const { version } = (await client.call("create_buffer", { buffer })).version;
      print(
        `Self-play by ${agent.label} on buffer "${buffer}", from version ${version}. No weights are updated.`,
      );
      const notes = { agent: agent.label, model: agent.model };
      const generate = generator(agent, options.concurrency, signal);
      const selfPlay = new SelfPlay(client, generate, {
        env,
        buffer,
        seed,
        tasks,
        seedTasks,
        options: options.option,
        notes,
      });
      try {
        for (let done = 0; done < iterations; done++) printIteration(await selfPlay.iterate());
      } finally {
        if (signal.aborted)
          print(`\nStopped. The same command continues from buffer "${selfPlay.state().buffer}".`);
      }
    }),
  );
}

/** A completion is the agent's first move in a fresh episode. */
function generator(agent: Agent, concurrency: number, interrupt: AbortSignal): Generate<TextAction> {
  return async (prompts) => {
    const progress = new Progress();
    const completions: TextAction[] = [];
    let done = 0;
    await concurrently(prompts.entries(), concurrency, interrupt, async ([place, prompt], signal) => {
      const { value } = await agent.play(prompt.observation, { samplingSeed: prompt.seed, signal }).next();
      const { text = "", finish_reason } = (value?.action ?? {}) as Partial<TextAction>;
      completions[place] = { text, finish_reason };
      if (agent.model) progress.show(prompt.purpose, ++done, prompts.length);
    }).finally(() => progress.clear());
    return completions;
  };
}

function printIteration({ iteration, samples, metrics, commit }: Iteration<TextAction>): void {
  print(`\nIteration ${iteration}\n\nProposals`);
  for (const sample of samples.filter(({ prompt }) => prompt.purpose === "propose")) printProposal(sample);
  print("\nSolutions");
  for (const { prompt, completion, reward, metadata } of samples.filter(
    ({ prompt }) => prompt.purpose === "solve",
  )) {
    const verdict = `${prompt.mode}: ${metadata.verdict}, reward ${signed(decimal(reward))}`;
    print(`  ${verdict.padEnd(36)}  ${oneLine(readAnswer(completion.text, prompt.mode) ?? completion.text)}`);
  }
  const rates = Object.entries(metrics.solveRate).map(([mode, rate]) => `${mode} ${percent(rate)}`);
  print(`
Metrics
  valid share        ${percent(metrics.validShare)}
  solve rate         ${rates.join(", ")}
  mean learnability  ${decimal(metrics.meanLearnability)}
  duplicates         ${metrics.duplicates}
  program shapes     ${metrics.shapes}
  buffer size        ${metrics.bufferSize} ("${commit.version.buffer}", version ${commit.version.version})`);
}

function printProposal({ prompt, reward, metadata }: Sample<TextAction>): void {
  const heading = `  ${prompt.mode}: reward ${signed(decimal(reward))}`;
  if (!metadata.valid) {
    print(`${heading}, invalid (${metadata.reason}): ${oneLine(String(metadata.message))}`);
    return;
  }
  const task = metadata.task as { program: string; input?: string; output?: string; message?: string };
  const detail = task.input === undefined ? `hint: ${task.message}` : `f(${task.input}) = ${task.output}`;
  print(
    `${heading}, attempts right ${percent(Number(metadata.solve_rate))}${metadata.duplicate ? ", duplicate" : ""}`,
  );
  print(indent(`${task.program.trimEnd()}\n${detail}`, "    | "));
}

function oneLine(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > LINE_WIDTH ? `${line.slice(0, LINE_WIDTH - 1)}…` : line;
}
