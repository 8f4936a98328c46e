import { Random } from "../../../core/random.js";
import type { Problem } from "../../family.js";
import { levelled } from "../levelled.js";
import { sum } from "../numbers.js";
import { bullets, type Case, codeProblem, integers } from "./code-problem.js";
import {
  type Bound,
  type Goal,
  MEASURES,
  type Measure,
  type SliceRules,
  solveSlices,
} from "./good-slices.js";

const NAMES: Record<Measure, string> = {
  sum: "its sum",
  odd: "the number of its odd items",
  distinct: "the number of different values in it",
  spread: "its largest item minus its smallest",
  twoDigit: "the number of its items that have two digits",
};

const GOALS: Record<Goal, string> = {
  count: "the number of good slices, counted by position",
  longest: "the greatest length of a good slice, or 0 if there is none",
  heaviest: "the greatest sum of a good slice, or 0 if there is none",
  length: "the total length of all good slices, counted by position",
};

const LARGEST = 16;
const LARGE_FROM = 8;
/** The large test has this many items, each with a run of zeros after it that no bound cuts short. */
const RUNS = 14;
const RUN_LENGTH = 3000;

const PROBES = [9, 15, 24, 40, 60].map((length) =>
  integers(new Random(`probe ${length}`), length, 0, LARGEST),
);

/** Bounds that slices of about five to nine items meet, so that they can all hold at once and each one binds. */
const RANGES: Record<Measure, Record<Bound["side"], [number, number]>> = {
  sum: { most: [50, 80], least: [30, 48] },
  odd: { most: [3, 5], least: [2, 4] },
  distinct: { most: [5, 7], least: [4, 6] },
  spread: { most: [12, 14], least: [9, 13] },
  twoDigit: { most: [2, 4], least: [2, 3] },
};

function drawBounds(random: Random, count: number): Bound[] {
  return random.sample(MEASURES, count).map((measure) => {
    const side = random.pick(["most", "least"] as const);
    return { measure, side, value: random.int(...RANGES[measure][side]) };
  });
}

function largeCase(items: readonly number[], rules: SliceRules): Case {
  const xs = new Array<number>(RUNS * RUN_LENGTH).fill(0);
  for (const [run, item] of items.entries()) xs[run * RUN_LENGTH] = item;
  const input = `[x for item in [${items.join(", ")}] for x in [item] + [0] * ${RUN_LENGTH - 1}]`;
  return { input, output: String(solveSlices(xs, rules)) };
}

function firstLevel(random: Random, list: (length: number) => number[]): Problem | undefined {
  const [start, length, summed] = [random.int(0, 7), random.int(2, 6), random.chance(0.5)];
  const slice = (xs: number[]): number[] => xs.slice(start, start + length);
  return codeProblem<number[]>({
    question: `Write a Python function f(xs) that takes a list of integers and returns ${summed ? "the sum of " : ""}the slice xs[${start}:${start + length}].`,
    solve: (xs) => (summed ? sum(slice(xs)) : slice(xs)),
    probes: PROBES,
    example: list(start + length + 1),
    tests: [0, 8, 9, 12, 14, 15, 16, 18].map(list),
  });
}

export const sliceFunction = levelled({
  name: "slice_function",
  task_type: "coding",
  description:
    "Write a function that counts or ranks the slices of a list that meet several bounds; long lists need a sliding window.",
  max_level: 30,
  shortcuts: {
    ignored_rule: "leave a bound out",
    off_by_one: "make a bound strict",
    slow: "try every start, and stop each at the first bound that it breaks",
  },
  generate(random, level) {
    const list = (length: number): number[] => integers(random, length, 0, LARGEST);
    if (level === 0) return firstLevel(random, list);
    const bounds = drawBounds(random, 1 + Math.floor(level / 8));
    const divisor = level >= 18 ? random.int(2, 4) : 1;
    // Among many bounds, a greatest value seldom depends on each of them.
    const goal = random.pick<Goal>(
      level >= 16 ? ["count", "length"] : ["count", "length", "longest", "heaviest"],
    );
    const rules: SliceRules = { bounds, divisor, goal };
    const slips = bounds.flatMap((bound, place): SliceRules[] => {
      const strict = { ...bound, value: bound.value + (bound.side === "most" ? -1 : 1) };
      return [bounds.toSpliced(place, 1), bounds.with(place, strict)].map((other) => ({
        ...rules,
        bounds: other,
      }));
    });
    const lines = bounds.map(({ measure, side, value }) => `${NAMES[measure]} is at ${side} ${value}`);
    if (divisor > 1) {
      lines.push(`its sum is divisible by ${divisor}`);
      slips.push({ ...rules, divisor: 1 });
    }
    const isLarge = level >= LARGE_FROM;
    const items = integers(random, RUNS, 1, LARGEST - 2);
    // A run of zeros changes no measure more than one zero does.
    if (
      isLarge &&
      solveSlices(
        items.flatMap((item) => [item, 0]),
        rules,
      ) === 0
    )
      return undefined;
    const size = isLarge
      ? "The list may have 50,000 items, and f must take well under 2 seconds."
      : "The list has at most 60 items.";
    return codeProblem<number[]>({
      question:
        `Write a Python function f(xs) for a list of integers from 0 to ${LARGEST}. ${size} ` +
        `A contiguous slice that is not empty is good when:\n${bullets(lines)}\nReturn ${GOALS[rules.goal]}.`,
      solve: (xs) => solveSlices(xs, rules),
      probes: PROBES,
      example: list(8),
      tests: [0, 7, 15, 20, 25, 30, 40, 50, 55, 60].map(list),
      nearMisses: {
        programs: slips.map((slip) => (xs) => solveSlices(xs, slip)),
        more: () => list(random.int(4, 60)),
      },
      large: () => (isLarge ? [largeCase(items, rules)] : []),
    });
  },
});
