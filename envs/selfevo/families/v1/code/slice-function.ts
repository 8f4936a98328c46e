import { Random } from "../../../../core/random.js";
import type { Family } from "../../../family.js";
import { codeProblem, integers } from "./code-problem.js";

/** Bounds that every slice meets. A problem tightens two or three of them. */
const LOOSE = { maxSum: 999, minSum: 0, divisor: 1, spread: 99, odd: 99, distinct: 99, above: -1 };

type Bounds = typeof LOOSE;
type Condition = { bound: keyof Bounds; min: number; max: number; text(k: number): string };
type Goal = { text: string; fold(result: number, sum: number, length: number): number };

const CONDITIONS: readonly Condition[] = [
  { bound: "maxSum", min: 20, max: 70, text: (k) => `its sum is at most ${k}` },
  { bound: "minSum", min: 10, max: 40, text: (k) => `its sum is at least ${k}` },
  { bound: "divisor", min: 2, max: 7, text: (k) => `its sum is divisible by ${k}` },
  { bound: "spread", min: 5, max: 13, text: (k) => `its largest and smallest items differ by at most ${k}` },
  { bound: "odd", min: 2, max: 5, text: (k) => `it has at most ${k} odd items` },
  { bound: "distinct", min: 3, max: 7, text: (k) => `it has at most ${k} different values` },
  { bound: "above", min: 8, max: 14, text: (k) => `it has an item greater than ${k}` },
];

const GOALS: readonly Goal[] = [
  { text: "the number of good slices, counted by position", fold: (count) => count + 1 },
  {
    text: "the greatest sum of a good slice, or 0 if there is none",
    fold: (best, sum) => Math.max(best, sum),
  },
  {
    text: "the greatest length of a good slice, or 0 if there is none",
    fold: (best, _, length) => Math.max(best, length),
  },
  {
    text: "the total length of all good slices, counted by position",
    fold: (total, _, length) => total + length,
  },
];

/** Items are below 31, so a bit set holds the values seen. */
function solve(xs: readonly number[], bounds: Bounds, goal: Goal): number {
  let result = 0;
  for (let start = 0; start < xs.length; start++) {
    for (
      let end = start, sum = 0, low = 31, high = 0, odd = 0, distinct = 0, seen = 0;
      end < xs.length;
      end++
    ) {
      const x = xs[end] as number;
      sum += x;
      low = Math.min(low, x);
      high = Math.max(high, x);
      odd += x & 1;
      if (!(seen & (1 << x))) distinct++;
      seen |= 1 << x;
      // These four only grow with the slice.
      if (sum > bounds.maxSum || high - low > bounds.spread || odd > bounds.odd || distinct > bounds.distinct)
        break;
      if (sum >= bounds.minSum && sum % bounds.divisor === 0 && high > bounds.above) {
        result = goal.fold(result, sum, end - start + 1);
      }
    }
  }
  return result;
}

const PROBES = [9, 12, 15, 18].map((length) => integers(new Random(`probe ${length}`), length, 0, 16));

export const sliceFunction: Family = {
  name: "slice_function",
  difficulty: "hard",
  task_type: "coding",
  description:
    "Write a function that counts or ranks the slices of a list that meet two or three conditions.",
  generate(random) {
    const conditions = random.sample(CONDITIONS, random.pick([2, 3, 3]));
    const bounds = { ...LOOSE };
    for (const { bound, min, max } of conditions) bounds[bound] = random.int(min, max);
    const goal = random.pick(GOALS);
    const list = (length: number): number[] => integers(random, length, 0, 16);
    const offByOne = conditions.map(({ bound }) => ({ ...bounds, [bound]: bounds[bound] - 1 }));
    const withoutOne = conditions.map(({ bound }) => ({ ...bounds, [bound]: LOOSE[bound] }));
    return codeProblem<number[]>({
      question:
        "Write a Python function f(xs) for a list of non-negative integers. A non-empty contiguous slice is good " +
        `when all of these hold: ${conditions.map(({ bound, text }) => text(bounds[bound])).join("; ")}. Return ${goal.text}.`,
      solve: (xs) => solve(xs, bounds, goal),
      probes: PROBES,
      example: list(6),
      hidden: [0, 4, 7, 9, 11, 13, 15, 17, 20, 24].map(list),
      mistakes: [...offByOne, ...withoutOne].map((wrong) => (xs) => solve(xs, wrong, goal)),
    });
  },
};
