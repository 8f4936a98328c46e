import { studentsT } from "../bench/statistics.js";
import type { Comparison } from "../bench/summary.js";

/** Returns this close differ only by the order of their sums. */
const TIE = 1e-9;
/** A gain must exceed so many standard errors. One lucky seed among ties gives exactly 1. */
const EVIDENCE = 1.5;

/** A candidate with its return on each screening case. */
export type Screened<T> = { readonly candidate: T; readonly returns: readonly number[] };

function atLeast<T>(a: Screened<T>, b: Screened<T>, place: number): boolean {
  return (a.returns[place] ?? 0) >= (b.returns[place] ?? 0) - TIE;
}

/** On how many cases no other candidate does better. */
export function casesWon<T>(own: Screened<T>, all: readonly Screened<T>[]): number {
  return own.returns.filter((_, place) => all.every((other) => atLeast(own, other, place))).length;
}

/** The candidates that are best on some case, less any that another equals or beats on every case. */
export function bestSomewhere<T>(all: readonly Screened<T>[]): Screened<T>[] {
  const covers = (a: Screened<T>, b: Screened<T>): boolean =>
    a.returns.every((_, place) => atLeast(a, b, place));
  return all.filter(
    (own, rank) =>
      casesWon(own, all) > 0 &&
      // Of equals, the first stays.
      !all.some(
        (other, otherRank) =>
          other !== own && covers(other, own) && (otherRank < rank || !covers(own, other)),
      ),
  );
}

/** Whether the gain is more than the spread between seeds would explain. One seed shows no spread. */
export function isEvidence({ pairs, return: { difference } }: Comparison): boolean {
  if (difference.high === undefined) return false;
  const standardError = (difference.high - difference.mean) / studentsT(pairs - 1);
  return difference.mean > EVIDENCE * standardError + TIE;
}
