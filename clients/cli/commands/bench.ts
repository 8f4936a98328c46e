import { join } from "node:path";
import type { Command } from "commander";
import { type BenchEnding, bench } from "../../agents/bench/bench.js";
import { GROUP_SEEDS } from "../../agents/bench/cases.js";
import { remarksOf, tablesOf } from "../../agents/bench/figures.js";
import { FILES } from "../../agents/bench/folder.js";
import { BASELINES } from "../../agents/create.js";
import { DEFAULT_MODEL } from "../../agents/models/open.js";
import { compareRuns } from "../bench/compare.js";
import { type AgentOptions, addAgentOptions, connectModel, readInstructions } from "../options/agent.js";
import { addConnectionOptions, type ConnectionOptions, withClient } from "../options/connection.js";
import { labelOption } from "../options/labels.js";
import { whole } from "../options/settings.js";
import { interruptible } from "../terminal/interrupt.js";
import { formatTable, print } from "../terminal/output.js";
import { Progress } from "../terminal/progress.js";

type BenchOptions = AgentOptions &
  ConnectionOptions & {
    env?: string[];
    episodes: number;
    runs: number;
    seed: number;
    concurrency: number;
    out?: string;
  };

export function define(command: Command): void {
  command
    .option("--env <names>", "environments, with commas between (default: all)", addNames)
    .option("--episodes <n>", "seeds for each difficulty or mode", whole(1, GROUP_SEEDS), 20)
    .option("--runs <n>", "how often the model plays each seed", whole(1, 1000), 1)
    .option("--seed <n>", "the first seed", whole(0, 2 ** 52), 0)
    .option("--concurrency <n>", "episodes played at once", whole(1), 4)
    .addOption(labelOption("a label for every record, such as run=first; may be repeated"))
    .option("--out <folder>", "where the run is kept; a run in it is continued (default: under runs/)");
  addAgentOptions(command, "play only this baseline (default: both)");
  addConnectionOptions(command);
  command.action(run);
  command
    .command("compare")
    .description("Compare two runs, paired by seed")
    .argument("<before>", "a run's folder")
    .argument("<after>", "another run's folder")
    .action(compareRuns);
}

function addNames(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];
}

async function run(options: BenchOptions): Promise<void> {
  const instructions = await readInstructions(options.instructions);
  const model = options.model ? await connectModel(options) : undefined;
  const progress = new Progress();
  await interruptible((signal) =>
    withClient(options, async (client) => {
      const ending = await bench(client, {
        baselines: options.agent ? [options.agent] : BASELINES,
        model,
        instructions,
        envs: options.env ?? [],
        options: options.option,
        episodes: options.episodes,
        runs: options.runs,
        firstCase: options.seed,
        concurrency: options.concurrency,
        labels: options.label,
        out: options.out,
        signal,
        onProgress: (agent, done, total) => progress.show(agent, done, total),
      }).finally(() => progress.clear());
      printEnding(ending);
      if (ending.stoppedBy) throw ending.stoppedBy;
      const { setup, results } = ending.report;
      const unscored = setup.agents.find((agent) => !results.some((result) => result.agent === agent));
      if (unscored)
        throw new Error(`Every episode of ${unscored} was lost. ${ending.report.losses[0]?.message}`);
    }),
  );
}

function printEnding({ folder, report, kept }: BenchEnding): void {
  for (const { env, table } of tablesOf(report)) print(`\n${env}\n${formatTable(table, 2)}`);
  print();
  for (const remark of remarksOf(report)) print(remark);
  if (kept > 0) print(`Episodes kept from the earlier run in this folder: ${kept}.`);
  if (report.results.length < report.planned) print("Run the same command again to play the rest.");
  if (!report.setup.model) {
    print(
      `These agents use no model. Add one with --model ${DEFAULT_MODEL}, or make bench MODEL=${DEFAULT_MODEL}.`,
    );
  }
  print(`Report: ${join(folder, FILES.page)} (beside ${FILES.report} and ${FILES.records})`);
}
