import { mkdir, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { JsonObject } from "../../../envs/core/json.js";
import type { EpisodeRecord } from "../../../proto/record.js";
import type { Client } from "../../typescript/index.js";
import type { Agent } from "../agent.js";
import { type Case, caseOf, type Group, planGroups } from "../bench/cases.js";
import { appendRecord } from "../bench/folder.js";
import { playJobs } from "../bench/play-jobs.js";
import { type Loss, type Result, resultOf } from "../bench/result.js";
import { type Comparison, compare } from "../bench/summary.js";
import { verdictOf, worstOf } from "./revise.js";

/** Means this close differ only by the order of their sums. */
const TIE = 1e-9;

export type Version = { readonly id: string; readonly text: string; readonly file: string };

export type Evaluation = {
  readonly version: Version;
  /** Diagnosis and validation use different seeds of the `train` split. */
  readonly stage: "diagnosis" | "validation" | "test";
  readonly results: readonly Result[];
  readonly losses: readonly Loss[];
};

export type Round = {
  readonly current: Version;
  readonly candidate: Version;
  /** Absent when the candidate was blank or unchanged, or no seed was scored for both. */
  readonly comparison?: Comparison | undefined;
  readonly kept: boolean;
};

export type ImproveEvent =
  | ({ readonly kind: "evaluated" } & Evaluation)
  | {
      readonly kind: "revised";
      readonly diagnosis: string;
      readonly current: Version;
      readonly candidate: Version;
    }
  | ({ readonly kind: "decided" } & Round);

export type ImproveSettings = {
  readonly env: string;
  readonly options: JsonObject;
  readonly instructions: string;
  readonly rounds: number;
  /** Seeds in each evaluation. */
  readonly cases: number;
  readonly runs: number;
  readonly concurrency: number;
  /** Its name begins each version's agent id. */
  readonly folder: string;
  readonly signal?: AbortSignal | undefined;
  agentFor(instructions: string): Agent;
  /** Writes the next version from the diagnosed episodes. Rounds count from 1. */
  write(
    current: string,
    records: readonly EpisodeRecord[],
    round: number,
  ): Promise<{ text: string; diagnosis?: string }>;
  onEvent?(event: ImproveEvent): void;
};

export type Improvement = {
  readonly first: Version;
  readonly last: Version;
  readonly rounds: readonly Round[];
  /** First against last on the `test` split. */
  readonly test: Comparison | undefined;
};

/** Revises an agent's instructions round by round, and keeps a revision only if it wins on seeds it never saw. */
export async function improve(client: Client, settings: ImproveSettings): Promise<Improvement> {
  const { folder, onEvent } = settings;
  const listing = await client.call("list_environments", {});
  const [train, test] = ["train", "test"].map((split) =>
    planGroups(listing, [settings.env], settings.options, split),
  ) as [Group[], Group[]];
  const drawCases = caseDrawer(settings, train);

  async function keep(number: number, text: string): Promise<Version> {
    const id = `${basename(folder)}-v${number}`;
    const file = join(folder, id, "AGENTS.md");
    await mkdir(join(folder, id), { recursive: true });
    await writeFile(file, text, { flag: "wx" });
    return { id, text, file };
  }

  async function evaluate(version: Version, stage: Evaluation["stage"], cases: readonly Case[]) {
    const agent = { ...settings.agentFor(version.text), label: version.id };
    const jobs = cases.flatMap((task) =>
      Array.from({ length: settings.runs }, (_, run) => ({ ...task, agent, run })),
    );
    const records: EpisodeRecord[] = [];
    const losses: Loss[] = [];
    await playJobs(client, jobs, {
      concurrency: settings.concurrency,
      signal: settings.signal,
      onRecord(record) {
        records.push(record);
        appendRecord(join(folder, version.id), record);
      },
      onLoss: (loss) => losses.push(loss),
    });
    if (records.length === 0)
      throw new Error(`Every episode of ${version.id} was lost. ${losses[0]?.message}`);
    const results = records.map(resultOf).sort((a, b) => a.seed - b.seed || a.run - b.run);
    onEvent?.({ kind: "evaluated", version, stage, results, losses });
    return { records, results, losses };
  }

  const first = await keep(0, settings.instructions);
  const rounds: Round[] = [];
  let current = first;
  for (let round = 1; round <= settings.rounds; round++) {
    const { records } = await evaluate(current, "diagnosis", drawCases(train));
    const { text, diagnosis = worstOf(records).map(verdictOf).join("\n") } = await settings.write(
      current.text,
      records,
      round,
    );
    const candidate = await keep(round, text);
    await writeFile(join(folder, candidate.id, "diagnosis.md"), `${diagnosis}\n`, { flag: "wx" });
    onEvent?.({ kind: "revised", diagnosis, current, candidate });

    let comparison: Comparison | undefined;
    if (text.trim() && text.trim() !== current.text.trim()) {
      const unseen = drawCases(train);
      const before = await evaluate(current, "validation", unseen);
      const after = await evaluate(candidate, "validation", unseen);
      comparison = compare(before.results, after.results);
    }
    const kept = (comparison?.return.difference.mean ?? 0) > TIE;
    rounds.push({ current, candidate, comparison, kept });
    onEvent?.({ kind: "decided", current, candidate, comparison, kept });
    if (kept) current = candidate;
  }

  const untouched = drawCases(test);
  const before = await evaluate(first, "test", untouched);
  const after = current === first ? before : await evaluate(current, "test", untouched);
  return { first, last: current, rounds, test: compare(before.results, after.results) };
}

/** Hands out cases that no earlier draw has had. The groups take turns. */
function caseDrawer(
  { cases, rounds, options }: ImproveSettings,
  train: readonly Group[],
): (groups: readonly Group[]) => Case[] {
  const pinned = ["task", "task_id", "index", "split"].find((name) => options[name] !== undefined);
  if (pinned)
    throw new Error(`Improving needs cases that it has not seen, so the option "${pinned}" cannot be set.`);
  const needed = cases * (2 * rounds + 1);
  const rows = train[0]?.rows ?? Infinity;
  if (needed > rows) {
    throw new Error(
      `These rounds need ${needed} rows, and the task set has ${rows}. Lower --cases or --rounds.`,
    );
  }
  let drawn = 0;
  return (groups) =>
    Array.from({ length: cases }, () => caseOf(groups[drawn % groups.length] as Group, drawn++));
}
