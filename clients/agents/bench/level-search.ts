/** One episode of a search. */
export type Trial = { readonly level: number; readonly solved: boolean };

/** The highest level solved half of the time, with an 80% interval. -1 means none. */
export type LevelEstimate = { readonly level: number; readonly low: number; readonly high: number };

/** The assumed fall of the solve rate: from 80% to 20% while `level + 2` grows 1.6 times. */
const STEEPNESS = 6;
/** The chance of a slip on an easy task, and of luck on a hard one. */
const NOISE = 0.03;

/**
 * Weighs every possible answer by how well it explains the trials, and gives the median. Low levels start with
 * more weight, so a weak model meets few hard tasks. Answers past the top let a strong one reach it.
 */
function posterior(trials: readonly Trial[], top: number): (share: number) => number {
  const weights = Array.from({ length: 2 * top + 2 }, (_, place) => {
    const limit = place - 1;
    return trials.reduce(
      (weight, { level, solved }) => {
        const chance = NOISE + (1 - 2 * NOISE) / (1 + ((level + 2) / (limit + 2.5)) ** STEEPNESS);
        return 2 * weight * (solved ? chance : 1 - chance);
      },
      1 / (limit + 2),
    );
  });
  const total = weights.reduce((sum, weight) => sum + weight);
  return (share) => {
    let sum = 0;
    const place = weights.findIndex((weight) => {
      sum += weight;
      return sum >= share * total;
    });
    return Math.min(top, place - 1);
  };
}

/** The level whose result says the most. */
export function nextLevel(trials: readonly Trial[], top: number): number {
  return Math.max(0, posterior(trials, top)(0.5));
}

/** It claims no level above the highest that was solved. */
export function estimateLevel(trials: readonly Trial[], top: number): LevelEstimate {
  const quantile = posterior(trials, top);
  const level = Math.min(
    quantile(0.5),
    Math.max(-1, ...trials.filter(({ solved }) => solved).map((trial) => trial.level)),
  );
  return { level, low: Math.min(level, quantile(0.1)), high: quantile(0.9) };
}
