// Plays stored completions under other rules, and counts what the change does to their rewards.

import { digest } from "../../envs/core/digest.js";
import { SOLVED_SCORE } from "../../envs/core/environment.js";
import { GymError } from "../../envs/core/errors.js";
import type { Json, JsonObject } from "../../envs/core/json.js";
import { type EpisodeRecord, groupOf } from "../../proto/record.js";
import type { Client } from "./client.js";

const AT_ONCE = 64;
/** Rewards that differ by less than this differ by rounding alone. */
const SAME_REWARD = 1e-9;
const SAME_ADVANTAGE = 1e-6;

export type RegradeSettings = {
  /** Another version of the records' environment. */
  readonly env?: string | undefined;
  readonly options?: JsonObject | undefined;
  readonly grader?: JsonObject | undefined;
  /** Hears of each record that changes or is skipped, in the order of the records. */
  readonly onFinding?: (finding: RegradeFinding) => void;
};

type Result = {
  readonly reward: number;
  readonly score: number;
  readonly steps: number;
  readonly verdict: Json;
};

type Named = Pick<EpisodeRecord, "episode_id" | "labels"> & { readonly env: string; readonly seed: number };

type Regraded = Named & {
  readonly kind: "wrongly_paid" | "wrongly_refused" | "changed";
  readonly before: Result;
  readonly after: Result;
  /** The episode had ended, and now waits for an action that the model never wrote. */
  readonly unfinished: boolean;
};

type Skipped = Named & { readonly kind: "skipped"; readonly reason: string };

export type RegradeFinding = Regraded | Skipped;

/** docs/guides/regrade.md explains the figures. */
export type RegradeSummary = Record<(typeof FIGURES)[number], number>;

const FIGURES = [
  "records",
  "regraded",
  "skipped",
  "changed",
  "wrongly_paid",
  "wrongly_refused",
  "ended_earlier",
  "unfinished",
  "groups",
  "groups_changed",
  "mean_reward_before",
  "mean_reward_after",
] as const;

/** It calls no model and stores nothing. */
export async function regrade(
  client: Client,
  records: AsyncIterable<EpisodeRecord> | Iterable<EpisodeRecord>,
  { onFinding, ...change }: RegradeSettings = {},
): Promise<RegradeSummary> {
  const summary = Object.fromEntries(FIGURES.map((name) => [name, 0])) as RegradeSummary;
  // A skipped record leaves its group's advantages unknown, which `null` stands for.
  const groups = new Map<string, [before: number, after: number][] | null>();
  const underWay: { readonly group: string; readonly playing: Promise<RegradeFinding> }[] = [];

  const countNext = async (): Promise<void> => {
    const { group, playing } = underWay.shift() as (typeof underWay)[number];
    const finding = await playing;
    summary.records++;
    if (finding.kind === "skipped") {
      summary.skipped++;
      groups.set(group, null);
      return onFinding?.(finding);
    }
    if (!groups.has(group)) groups.set(group, []);
    groups.get(group)?.push([finding.before.reward, finding.after.reward]);
    if (count(summary, finding)) onFinding?.(finding);
  };
  for await (const record of records) {
    if (record.steps.length === 0) continue;
    const playing = playAgain(client, record, change);
    // Its failure is thrown in its turn.
    playing.catch(() => {});
    if (underWay.push({ group: digest(groupOf(record)), playing }) >= AT_ONCE) await countNext();
  }
  while (underWay.length > 0) await countNext();

  for (const rewards of groups.values()) {
    if (!rewards || rewards.length < 2) continue;
    const [before, after] = [
      advantages(rewards.map(([one]) => one)),
      advantages(rewards.map(([, one]) => one)),
    ];
    summary.groups++;
    if (before.some((one, place) => Math.abs(one - (after[place] as number)) > SAME_ADVANTAGE)) {
      summary.groups_changed++;
    }
  }
  summary.mean_reward_before /= summary.regraded || 1;
  summary.mean_reward_after /= summary.regraded || 1;
  return summary;
}

/** Says whether the record changes. */
function count(summary: RegradeSummary, { kind, before, after, unfinished }: Regraded): boolean {
  const changed = kind !== "changed" || unfinished || Math.abs(after.reward - before.reward) > SAME_REWARD;
  summary.regraded++;
  summary.mean_reward_before += before.reward;
  summary.mean_reward_after += after.reward;
  if (changed) summary.changed++;
  if (kind !== "changed") summary[kind]++;
  if (after.steps < before.steps) summary.ended_earlier++;
  if (unfinished) summary.unfinished++;
  return changed;
}

/** As GRPO has them: distances from the mean, in standard deviations. */
function advantages(rewards: readonly number[]): number[] {
  const mean = rewards.reduce((sum, reward) => sum + reward) / rewards.length;
  const spread = Math.sqrt(rewards.reduce((sum, reward) => sum + (reward - mean) ** 2, 0) / rewards.length);
  return rewards.map((reward) => (spread < SAME_REWARD ? 0 : (reward - mean) / spread));
}

async function playAgain(
  client: Client,
  record: EpisodeRecord,
  change: Omit<RegradeSettings, "onFinding">,
): Promise<RegradeFinding> {
  const { episode_id, labels = {}, spec, steps, status } = record;
  const named = { episode_id, labels, env: spec.env, seed: spec.seed };
  try {
    const now = await client.call("regrade", { record, ...change });
    const verdict = steps.findLast(({ metadata }) => metadata.verdict)?.metadata.verdict;
    const before = {
      reward: record.return,
      score: record.score,
      steps: steps.length,
      verdict: verdict ?? null,
    };
    const after = {
      reward: now.total_reward,
      score: now.score,
      steps: now.steps,
      verdict: now.verdict ?? null,
    };
    const [was, is] = [before.score >= SOLVED_SCORE, after.score >= SOLVED_SCORE];
    const kind = was === is ? "changed" : was ? "wrongly_paid" : "wrongly_refused";
    const unfinished = now.status === "open" && (status === "terminated" || status === "truncated");
    return { kind, ...named, before, after, unfinished };
  } catch (caught) {
    const error = GymError.from(caught);
    if (error.retryable || error.code === "UNAUTHENTICATED") throw error;
    return { kind: "skipped", ...named, reason: error.message };
  }
}
