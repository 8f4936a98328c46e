import { wilson, Z_95 as Z } from "../../typescript/wilson.js";

/** A mean with its 95% interval. The bounds are absent when one sample cannot give them. */
export type Estimate = { readonly mean: number; readonly low?: number; readonly high?: number };

/** Student's t at 97.5%, for 1 to 9 degrees of freedom. */
const SMALL_T = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262];

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** Wilson's interval for a rate. A sample may be a share between 0 and 1; the interval then errs wide. */
export function rateEstimate(shares: readonly number[]): Estimate {
  const rate = mean(shares);
  return { mean: rate, ...wilson(rate, shares.length) };
}

/** Student's t at 97.5%. */
export function studentsT(freedom: number): number {
  // Beyond the table, this series in 1/freedom is right to three digits.
  return SMALL_T[freedom - 1] ?? Z + 2.3723 / freedom + 2.8225 / freedom ** 2 + 2.5558 / freedom ** 3;
}

/** Student's interval for a mean. */
export function meanEstimate(values: readonly number[]): Estimate {
  const centre = mean(values);
  const freedom = values.length - 1;
  if (freedom < 1) return { mean: centre };
  const half = studentsT(freedom) * Math.sqrt(mean(values.map((value) => (value - centre) ** 2)) / freedom);
  return { mean: centre, low: centre - half, high: centre + half };
}

/**
 * The interval for a difference of paired rates, each from -1 to 1. Half a made-up pair of each of the four
 * kinds is added, as Agresti and Min propose, so a few pairs that all agree do not read as certainty.
 */
export function rateDifference(differences: readonly number[]): Estimate {
  const count = differences.length + 2;
  const centre = (mean(differences) * differences.length) / count;
  const squares = differences.reduce((sum, value) => sum + value ** 2, 1) / count;
  const half = Z * Math.sqrt((squares - centre ** 2) / count);
  return { mean: mean(differences), low: Math.max(-1, centre - half), high: Math.min(1, centre + half) };
}

/** Like `Map.groupBy`, which Node 20 lacks. Groups come in the order of their first item. */
export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** The chance that `k` of a task's runs, drawn without putting back, hold one that solved it. */
export function passAt(k: number, runs: number, solved: number): number {
  let allFail = 1;
  for (let drawn = 0; drawn < k; drawn++) allFail *= Math.max(0, runs - solved - drawn) / (runs - drawn);
  return 1 - allFail;
}
