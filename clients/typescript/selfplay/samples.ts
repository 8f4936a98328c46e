import { type Keys, type Kin, Kindred, NO_KIN } from "../../../envs/azr/buffers/kindred.js";
import type { JsonObject } from "../../../envs/core/json.js";
import type { AzrMode, Completion, Prompt } from "./batch.js";

/** One completion to train on. */
export interface Sample<C extends Completion = Completion> {
  /** Its `purpose` and `mode` name the sample's group. */
  readonly prompt: Prompt;
  readonly completion: C;
  readonly reward: number;
  /** (reward - mean) / standard deviation within the group; 0 when the group has no spread. */
  readonly advantage: number;
  /** An attempt has the id of the proposal that it rates. */
  readonly episodeId: string;
  /** The metadata of the episode's steps, merged; for an attempt, its verdict. */
  readonly metadata: JsonObject;
}

export type Scored<C extends Completion> = Omit<Sample<C>, "advantage">;

export interface SelfPlayMetrics {
  /** Of the iteration's proposals. */
  readonly validShare: number;
  readonly solveRate: Readonly<Record<AzrMode, number>>;
  /** Over the valid proposals; 0 when there are none. */
  readonly meanLearnability: number;
  /** Valid proposals that added nothing to the buffer. */
  readonly duplicates: number;
  /** The buffer's programs that differ in more than names and constants. */
  readonly shapes: number;
  readonly bufferSize: number;
}

function mean(values: readonly number[]): number {
  return values.length === 0 ? 0 : values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** The standard deviation is the group's own, with no correction for its size. */
export function withAdvantages<C extends Completion>(scored: readonly Scored<C>[]): Sample<C>[] {
  const groupOf = ({ prompt }: Scored<C>): string => `${prompt.purpose} ${prompt.mode}`;
  const spreads = new Map<string, { centre: number; deviation: number }>();
  for (const group of new Set(scored.map(groupOf))) {
    const rewards = scored.filter((item) => groupOf(item) === group).map((item) => item.reward);
    // Equal rewards are told by comparing them: rounding can leave their deviation just above 0.
    if (rewards.every((reward) => reward === rewards[0])) continue;
    const centre = mean(rewards);
    spreads.set(group, {
      centre,
      deviation: Math.sqrt(mean(rewards.map((reward) => (reward - centre) ** 2))),
    });
  }
  return scored.map((item) => {
    const spread = spreads.get(groupOf(item));
    return { ...item, advantage: spread ? (item.reward - spread.centre) / spread.deviation : 0 };
  });
}

export function ratesOf(
  scored: readonly Scored<Completion>[],
): Pick<SelfPlayMetrics, "validShare" | "solveRate" | "meanLearnability"> {
  const proposals = scored.filter(({ prompt }) => prompt.purpose === "propose");
  const solved = (mode: AzrMode): number =>
    mean(
      scored
        .filter(({ prompt }) => prompt.purpose === "solve" && prompt.mode === mode)
        .map(({ metadata }) => Number(metadata.verdict === "right")),
    );
  return {
    validShare: mean(proposals.map(({ metadata }) => Number(metadata.valid))),
    solveRate: {
      deduction: solved("deduction"),
      abduction: solved("abduction"),
      induction: solved("induction"),
    },
    meanLearnability: mean(proposals.filter(({ metadata }) => metadata.valid).map(({ reward }) => reward)),
  };
}

/** For each proposal, what those before it hold of its kind. The order is the batch's, not that of arrival. */
export function kinAmong(scored: readonly Scored<Completion>[]): Kin[] {
  const earlier = new Kindred();
  return scored.map(({ metadata: { keys, duplicate } }) =>
    keys && !duplicate ? earlier.admit(keys as Keys) : NO_KIN,
  );
}

/** A commit compares texts, so the other duplicates are left out here. */
export function proposedTasks(scored: readonly Scored<Completion>[]): JsonObject[] {
  const kin = kinAmong(scored);
  return scored.flatMap(({ metadata: { valid, task, duplicate } }, i) =>
    valid && !duplicate && !kin[i]?.duplicate ? [task as JsonObject] : [],
  );
}
