import { existsSync, readdirSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Command } from "commander";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { packagePath } from "../../../envs/core/package-root.js";
import { fileName } from "../../agents/bench/bench.js";
import { decimal, interval, signed } from "../../agents/bench/figures.js";
import { groupBy, mean, meanEstimate } from "../../agents/bench/statistics.js";
import type { Comparison } from "../../agents/bench/summary.js";
import { baselineAgent, modelAgent } from "../../agents/create.js";
import {
  type Evaluation,
  type ImproveEvent,
  type Improvement,
  improve,
} from "../../agents/improve/improve.js";
import { revise } from "../../agents/improve/revise.js";
import { type AgentOptions, addAgentOptions, connectModel, readInstructions } from "../options/agent.js";
import { addConnectionOptions, type ConnectionOptions, withClient } from "../options/connection.js";
import { whole } from "../options/settings.js";
import { interruptible } from "../terminal/interrupt.js";
import { indent, print } from "../terminal/output.js";

const DISCIPLINE = "clients/agents/improve/discipline.md";

type ImproveOptions = AgentOptions &
  ConnectionOptions & {
    env: string;
    rounds?: number;
    cases: number;
    runs: number;
    edit?: string | true;
    concurrency: number;
    out?: string;
  };

export function define(command: Command): void {
  command
    .option("--env <name>", "the environment", "workspace")
    .option("--rounds <n>", "revisions to try (default: 3, or 1 with --edit)", whole(1, 1000))
    .option("--cases <n>", "seeds in each evaluation", whole(1, 10_000), 6)
    .option("--runs <n>", "runs of each case", whole(1, 1000), 3)
    .option(
      "--edit [file]",
      "try this text in the first round (default: a working discipline that is built in)",
    )
    .option("--concurrency <n>", "episodes played at once", whole(1), 4)
    .option("--out <folder>", "a new folder for the versions (default: under runs/)");
  addAgentOptions(command, "a model-free agent, which ignores its instructions; needs --edit");
  addConnectionOptions(command);
  command.action(run);
}

async function run(options: ImproveOptions): Promise<void> {
  const { env, edit, cases, runs, concurrency, rounds = edit ? 1 : 3 } = options;
  if (options.agent && (!edit || rounds > 1)) {
    throw new Error("A baseline cannot write instructions. Give it --edit and one round, or use --model.");
  }
  const instructions = await readInstructions(options.instructions);
  const given = await readInstructions(edit === true ? packagePath(DISCIPLINE) : edit);
  const model = options.agent ? undefined : await connectModel(options);
  const folder = newFolder(options.out, fileName(`${env}-${model?.info.name ?? options.agent}`));

  await interruptible((signal) =>
    withClient(options, async (client) => {
      const improvement = await improve(client, {
        ...{ env, options: options.option, instructions, rounds, cases, runs, concurrency, folder, signal },
        agentFor: (text) =>
          model ? modelAgent(model, env, text) : baselineAgent(options.agent ?? "floor", env),
        write: async (current, records, round) =>
          model && !(edit && round === 1) ? revise(model, current, records, round, signal) : { text: given },
        onEvent: printEvent,
      });
      await writeFile(join(folder, "history.json"), `${JSON.stringify(improvement, null, 1)}\n`);
      printEnding(improvement, folder);
    }),
  );
}

function newFolder(out: string | undefined, name: string): string {
  if (out !== undefined) {
    if (!existsSync(out) || readdirSync(out).length === 0) return out;
    throw new Error(
      `${out} is not empty. Give --out a new folder; --instructions starts from an earlier version.`,
    );
  }
  for (let number = 1; ; number++) {
    const path = join("runs", `${name}-${number}`);
    if (!existsSync(path)) return path;
  }
}

function printEvent(event: ImproveEvent): void {
  if (event.kind === "evaluated") {
    printEvaluation(event);
    return;
  }
  const { current, candidate } = event;
  if (event.kind === "revised") {
    const diff = createTwoFilesPatch(
      current.id,
      candidate.id,
      current.text,
      candidate.text,
      undefined,
      undefined,
      {
        headerOptions: FILE_HEADERS_ONLY,
      },
    );
    print(`\nDiagnosis\n${indent(event.diagnosis)}\n\n${diff.trimEnd()}`);
    return;
  }
  const why = event.comparison
    ? describeChange(event.comparison)
    : "it is blank or unchanged, or has no scored seed";
  print(`\n${event.kept ? "Kept" : "Rolled back"} ${candidate.id}: ${why}`);
}

function printEvaluation({ version, stage, results, losses }: Evaluation): void {
  print(`\n${version.id} on the ${stage} seeds`);
  const means = [...groupBy(results, ({ seed }) => String(seed))].map(([seed, runs]) => {
    const returns = runs.map((result) => result.return);
    print(
      `  seed ${seed}: ${returns.map((value) => decimal(value)).join(" ")}, mean ${decimal(mean(returns))}`,
    );
    return mean(returns);
  });
  for (const loss of losses) print(`  seed ${loss.seed}: a run was lost, and is not scored. ${loss.message}`);
  const estimate = meanEstimate(means);
  print(`  mean return ${decimal(estimate.mean, 3)} (${interval(estimate, (value) => decimal(value, 3))})`);
}

function describeChange({ pairs, return: { before, after, difference } }: Comparison): string {
  const show = (value: number): string => signed(decimal(value, 3));
  const change = `${show(difference.mean)} (95% interval: ${interval(difference, show)})`;
  return `mean return ${decimal(before, 3)} -> ${decimal(after, 3)} on ${pairs} seed${pairs === 1 ? "" : "s"}, change ${change}`;
}

function printEnding({ first, last, test }: Improvement, folder: string): void {
  const outcome = test ? describeChange(test) : "no seed was scored for both";
  print(`\nFirst (${first.id}) against last (${last.id}) on untouched test seeds:\n  ${outcome}`);
  if (last === first) print("No revision was kept, so the two are the same.");
  print(`Every version is in ${folder}. Use the last with --instructions ${last.file}`);
}
