import type { Loss, Result, Slot } from "../bench/result.js";
import { type Comparison, compare, type Scored } from "../bench/summary.js";

/** A comparison of two versions, with the number of episodes that each lost. */
export type Contest = Comparison & { readonly lost: { readonly before: number; readonly after: number } };

type Side = { readonly results: readonly Result[]; readonly losses: readonly Loss[] };

/** The lowest return that a lost episode is taken to have. */
export const worstReturn = (returns: readonly number[]): number =>
  returns.reduce((a, b) => Math.min(a, b), 0);

/**
 * Compares two versions that were given the same episodes. Failures are the likeliest to be lost, so leaving
 * losses out can make up a gain. An episode that only one version lost therefore counts against the later one:
 * as the worst return if that one lost it, and else as the earlier one's best. One that both lost is left out.
 */
export function contest(before: Side, after: Side): Contest | undefined {
  const returns = [...before.results, ...after.results].map((result) => result.return);
  const best = returns.reduce((a, b) => Math.max(a, b), 1);
  const found = compare(
    filled(before, after, { return: best, solved: true }),
    filled(after, before, { return: worstReturn(returns), solved: false }),
  );
  return found && { ...found, lost: { before: before.losses.length, after: after.losses.length } };
}

function filled(own: Side, other: Side, figures: Pick<Scored, "return" | "solved">): Scored[] {
  const keyOf = ({ group, seed, run }: Slot): string => `${group}/${seed}/${run}`;
  const lost = new Set(own.losses.map(keyOf));
  const standIns = other.results.filter((result) => lost.has(keyOf(result)));
  return [...own.results, ...standIns.map(({ group, seed }) => ({ group, seed, ...figures }))];
}
