import { basename, join, resolve } from "node:path";
import { digest } from "../../../envs/core/digest.js";
import type { JsonObject } from "../../../envs/core/json.js";
import type { Labels } from "../../../proto/labels.js";
import type { Client } from "../../typescript/index.js";
import type { Agent } from "../agent.js";
import { type Baseline, baselineAgent, modelAgent } from "../create.js";
import type { ConnectedModel } from "../models/open.js";
import { caseOf, type Group, planGroups } from "./cases.js";
import {
  appendRecord,
  FILES,
  nextFolder,
  openFolder,
  type Report,
  readResults,
  replaceFile,
  type Setup,
} from "./folder.js";
import { renderPage } from "./page.js";
import { type Job, playJobs, slotOf } from "./play-jobs.js";
import { type Loss, resultOf, slotKey } from "./result.js";
import { scopesOf, summarize } from "./summary.js";

export type BenchSettings = {
  readonly baselines: readonly Baseline[];
  readonly model?: ConnectedModel | undefined;
  readonly instructions: string;
  /** Every environment when empty. */
  readonly envs: readonly string[];
  readonly options: JsonObject;
  /** Seeds in each group. */
  readonly episodes: number;
  /** How often the model plays each seed. A baseline always plays alike, so it plays once. */
  readonly runs: number;
  readonly firstCase: number;
  readonly concurrency: number;
  /** Added to those that each episode gets: `run`, `agent` and `group`. */
  readonly labels?: Labels | undefined;
  readonly out?: string | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Called as each agent starts and after each of its episodes. `done` includes those of an earlier run. */
  readonly onProgress?: (agent: string, done: number, total: number) => void;
};

export type BenchEnding = {
  readonly folder: string;
  readonly report: Report;
  /** Episodes taken over from an earlier run in the folder. */
  readonly kept: number;
  /** Why the run stopped early. Its files are written all the same. */
  readonly stoppedBy?: unknown;
};

/** Plays the episodes that the run's folder lacks, and writes its records, figures and page. */
export async function bench(client: Client, settings: BenchSettings): Promise<BenchEnding> {
  const { model, instructions } = settings;
  const listing = await client.call("list_environments", {});
  const groups = planGroups(listing, settings.envs, settings.options, "test");
  await Promise.all(groups.map((group) => checkOptions(client, group, settings.firstCase)));
  const players = settings.baselines.map((name) =>
    jobsOf((env) => baselineAgent(name, env), 1, groups, settings),
  );
  if (model)
    players.push(jobsOf((env) => modelAgent(model, env, instructions), settings.runs, groups, settings));
  const setup: Setup = {
    release: listing.release,
    agents: players.map(([job]) => job?.agent.label ?? ""),
    model: model?.info,
    instructions,
    groups,
    task_sets: listing.task_sets
      .filter(({ name }) => name === settings.options.task_set)
      .map((set) => set.digest),
    first_case: settings.firstCase,
  };

  const name = `bench-${fileName(model?.info.name ?? "baselines")}-${digest(setup).slice(-6)}`;
  const folder = settings.out ?? (await nextFolder(join("runs", name)));
  let placement = (await openFolder(folder, setup))?.placement;
  const scored = new Map((await readResults(folder)).map((result) => [slotKey(result), result]));
  const planned = players.flat().map((job) => slotKey(slotOf(job)));
  const kept = planned.filter((key) => scored.has(key)).length;
  const losses: Loss[] = [];

  async function save(): Promise<Report> {
    const results = planned.flatMap((key) => scored.get(key) ?? []);
    const rows = scopesOf(groups).flatMap((scope) =>
      setup.agents.map((agent) => summarize(agent, scope, results, losses)),
    );
    const report: Report = { format: 1, setup, placement, planned: planned.length, rows, results, losses };
    await replaceFile(join(folder, FILES.report), `${JSON.stringify(report, null, 1)}\n`);
    await replaceFile(join(folder, FILES.page), renderPage(report));
    return report;
  }

  await save();
  let stoppedBy: unknown;
  try {
    for (const [place, jobs] of players.entries()) {
      const left = jobs.filter((job) => !scored.has(slotKey(slotOf(job))));
      let done = jobs.length - left.length;
      const advance = (): void => settings.onProgress?.(setup.agents[place] ?? "", done++, jobs.length);
      advance();
      await playJobs(client, left, {
        concurrency: settings.concurrency,
        signal: settings.signal,
        // A server from before there were labels may refuse them.
        labelsOf: "labels" in listing.limits ? (job) => labelsOf(folder, job, settings.labels) : undefined,
        onRecord(record) {
          appendRecord(folder, record);
          const result = resultOf(record);
          scored.set(slotKey(result), result);
          advance();
        },
        onLoss(loss) {
          losses.push(loss);
          advance();
        },
      });
    }
  } catch (error) {
    stoppedBy = error;
  }
  const seen = await model?.placement().catch(() => undefined);
  if (seen && !(placement && seen.kind === "unloaded")) placement = seen;
  return { folder, report: await save(), kept, stoppedBy };
}

/** Each agent has a run of its own, and its plays of one seed are a group. */
function labelsOf(folder: string, job: Job, given?: Labels): Labels {
  // Without a remark such as "(model-free)".
  const agent = job.agent.label.replace(/ \(.*/, "").slice(0, 100);
  const group = `${agent}/${job.env}/${fileName(job.group)}/${job.seed}`;
  return { run: `${fileName(basename(resolve(folder)))}/${agent}`, agent, group, ...given };
}

/** Lets the server refuse bad options before a folder is made for them. */
async function checkOptions(client: Client, group: Group, number: number): Promise<void> {
  if (group.rows !== undefined && number >= group.rows) {
    throw new Error(`--seed ${number} is past the task set's last row, ${group.rows - 1}.`);
  }
  const { env, seed, options } = caseOf(group, number);
  await (await client.reset(env, { seed, options })).close();
}

/** Groups take turns, so a run that is stopped early has some of each. */
function jobsOf(
  agentFor: (env: string) => Agent,
  runs: number,
  groups: readonly Group[],
  settings: BenchSettings,
): Job[] {
  const jobs: Job[] = [];
  for (let number = settings.firstCase; number < settings.firstCase + settings.episodes; number++) {
    for (const group of groups.filter(({ rows }) => number < (rows ?? Infinity))) {
      const agent = agentFor(group.env);
      for (let run = 0; run < runs; run++) jobs.push({ ...caseOf(group, number), agent, run });
    }
  }
  return jobs;
}

export function fileName(text: string): string {
  return text.replace(/[^\w.]+/g, "-").slice(0, 60);
}
