import { Random } from "../../core/random.js";
import type { Family } from "../family.js";
import { codeProblem } from "./code-problem.js";

/** What the conditions and goals read from one slice. */
type Slice = { length: number; sum: number; low: number; high: number; odd: number; distinct: number };

type Kind = { min: number; max: number; text(k: number): string; holds(slice: Slice, k: number): boolean };
type Condition = readonly [Kind, number];
type Goal = { text: string; fold(best: number, slice: Slice): number };

const KINDS: readonly Kind[] = [
  { min: 20, max: 70, text: (k) => `its sum is at most ${k}`, holds: (s, k) => s.sum <= k },
  { min: 10, max: 40, text: (k) => `its sum is at least ${k}`, holds: (s, k) => s.sum >= k },
  { min: 2, max: 7, text: (k) => `its sum is divisible by ${k}`, holds: (s, k) => s.sum % k === 0 },
  {
    min: 5,
    max: 13,
    text: (k) => `its largest and smallest items differ by at most ${k}`,
    holds: (s, k) => s.high - s.low <= k,
  },
  { min: 2, max: 5, text: (k) => `it has at most ${k} odd items`, holds: (s, k) => s.odd <= k },
  { min: 3, max: 7, text: (k) => `it has at most ${k} different values`, holds: (s, k) => s.distinct <= k },
  { min: 8, max: 14, text: (k) => `it has an item greater than ${k}`, holds: (s, k) => s.high > k },
];

const GOALS: readonly Goal[] = [
  { text: "the number of good slices, counted by position", fold: (count) => count + 1 },
  {
    text: "the greatest sum of a good slice, or 0 if there is none",
    fold: (best, s) => Math.max(best, s.sum),
  },
  {
    text: "the greatest length of a good slice, or 0 if there is none",
    fold: (best, s) => Math.max(best, s.length),
  },
  { text: "the total length of all good slices, counted by position", fold: (total, s) => total + s.length },
];

/** Items are below 31, so a bit set holds the values seen. */
function solve(xs: readonly number[], conditions: readonly Condition[], goal: Goal): number {
  let result = 0;
  for (let start = 0; start < xs.length; start++) {
    const slice: Slice = { length: 0, sum: 0, low: 31, high: 0, odd: 0, distinct: 0 };
    for (let end = start, seen = 0; end < xs.length; end++) {
      const x = xs[end] as number;
      slice.length++;
      slice.sum += x;
      slice.low = Math.min(slice.low, x);
      slice.high = Math.max(slice.high, x);
      slice.odd += x & 1;
      if (!(seen & (1 << x))) slice.distinct++;
      seen |= 1 << x;
      if (conditions.every(([kind, k]) => kind.holds(slice, k))) result = goal.fold(result, slice);
    }
  }
  return result;
}

const list = (random: Random, length: number): number[] => Array.from({ length }, () => random.int(0, 16));

const PROBES = [9, 12, 15, 18].map((length) => list(new Random(`probe ${length}`), length));

export const sliceFunction: Family = {
  name: "slice_function",
  difficulty: "hard",
  task_type: "coding",
  description:
    "Write a function that counts or ranks the slices of a list that meet two or three conditions.",
  generate(random) {
    const conditions = random
      .sample(KINDS, random.pick([2, 3, 3]))
      .map((kind): Condition => [kind, random.int(kind.min, kind.max)]);
    const goal = random.pick(GOALS);
    const withoutOne = conditions.map((_, index) => conditions.toSpliced(index, 1));
    const offByOne = conditions.map(([kind, k], index) => conditions.with(index, [kind, k - 1]));
    return codeProblem<number[]>({
      question:
        "Write a Python function f(xs) for a list of non-negative integers. A non-empty contiguous slice is good " +
        `when all of these hold: ${conditions.map(([kind, k]) => kind.text(k)).join("; ")}. Return ${goal.text}.`,
      solve: (xs) => solve(xs, conditions, goal),
      probes: PROBES,
      example: list(random, 6),
      hidden: [0, 4, 7, 9, 11, 13, 15, 17, 20, 24].map((length) => list(random, length)),
      mistakes: [...offByOne, ...withoutOne].map((wrong) => (xs) => solve(xs, wrong, goal)),
    });
  },
};
