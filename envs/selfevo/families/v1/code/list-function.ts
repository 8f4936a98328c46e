import type { Json } from "../../../../core/json.js";
import type { Random } from "../../../../core/random.js";
import type { Family } from "../../../family.js";
import { codeProblem, integers } from "./code-problem.js";

/** `edges` are the numbers at which a comparison that is off by one shows. */
type Filter = { text: string; keeps(x: number): boolean; edges: number[] };
type Change = { text: string; apply(x: number): number };
type Result = { text: string; of(xs: number[]): Json };

const FILTERS: readonly ((random: Random) => Filter)[] = [
  (random) => {
    const low = random.int(-15, 15);
    return { text: `greater than ${low}`, keeps: (x) => x > low, edges: [low, low + 1] };
  },
  (random) => {
    const high = random.int(-15, 15);
    return { text: `at most ${high}`, keeps: (x) => x <= high, edges: [high, high + 1] };
  },
  (random) => {
    const [low, high] = [random.int(-20, -5), random.int(5, 20)];
    const edges = [low - 1, low, high, high + 1];
    return { text: `from ${low} to ${high} inclusive`, keeps: (x) => x >= low && x <= high, edges };
  },
  (random) => {
    const [divisor, wanted] = [random.int(2, 6), random.chance(0.5)];
    const text = `${wanted ? "" : "not "}divisible by ${divisor}`;
    return { text, keeps: (x) => (x % divisor === 0) === wanted, edges: [-divisor, 0, divisor + 1] };
  },
];

const CHANGES: readonly ((random: Random) => Change)[] = [
  (random) => {
    const term = random.int(1, 40);
    return { text: `adds ${term} to each`, apply: (x) => x + term };
  },
  (random) => {
    const [factor, term] = [random.int(2, 9), random.int(1, 12)];
    return {
      text: `multiplies each by ${factor} and then subtracts ${term}`,
      apply: (x) => x * factor - term,
    };
  },
  (random) => {
    const centre = random.int(-9, 9);
    return { text: `replaces each by its distance from ${centre}`, apply: (x) => Math.abs(x - centre) };
  },
  (random) => {
    const term = random.int(1, 20);
    return { text: `squares each and then adds ${term}`, apply: (x) => x * x + term };
  },
];

const RESULTS: readonly Result[] = [
  { text: "them as a list, in their order", of: (xs) => xs },
  { text: "them as a list, in reverse order", of: (xs) => xs.toReversed() },
  { text: "a sorted list of them without repeats", of: (xs) => [...new Set(xs)].sort((a, b) => a - b) },
  { text: "their sum", of: (xs) => xs.reduce((sum, x) => sum + x, 0) },
  { text: "the largest, or None if there is none", of: (xs) => (xs.length > 0 ? Math.max(...xs) : null) },
];

const PROBES = [Array.from({ length: 43 }, (_, i) => ((i * 17) % 43) - 21), [0, 1, 0, -3]];

export const listFunction: Family = {
  name: "list_function",
  difficulty: "easy",
  task_type: "coding",
  description: "Write a function that filters a list of integers, changes each one, and gathers the results.",
  generate(random) {
    const [filter, change] = [random.pick(FILTERS)(random), random.pick(CHANGES)(random)];
    const result = random.pick(RESULTS);
    const list = (length: number): number[] => integers(random, length, -30, 30);
    const repeated = list(3);
    return codeProblem<number[]>({
      question:
        `Write a Python function f(xs) that takes a list of integers, keeps those that are ${filter.text}, ` +
        `${change.text}, and returns ${result.text}.`,
      solve: (xs) => result.of(xs.filter(filter.keeps).map(change.apply)),
      probes: PROBES,
      example: list(5),
      hidden: [
        [],
        ...filter.edges.map((edge) => [edge]),
        [...repeated, ...repeated],
        ...[4, 5, 6, 7, 8, 9].map(list),
      ],
      mistakes: [(xs) => result.of(xs.map(change.apply)), (xs) => result.of(xs.filter(filter.keeps))],
    });
  },
};
