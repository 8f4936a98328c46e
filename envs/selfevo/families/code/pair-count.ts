import { Random } from "../../../core/random.js";
import type { Problem } from "../../family.js";
import { levelled } from "../levelled.js";
import { bullets, type Case, codeProblem, integers } from "./code-problem.js";

const LARGEST = 10_000;
const LARGE_FROM = 8;
const LARGE_LENGTH = 50_000;

/** Rules that every pair meets. `lowest` and `highest` bound xs[i], given xs[j]. */
const LOOSE = {
  lowest: (_: number) => 0,
  highest: (_: number) => LARGEST,
  sum: { modulus: 1, remainder: 0 },
  gap: 1,
  reach: LARGE_LENGTH,
  stride: 1,
};

type Rules = typeof LOOSE;
/** `slip` is the condition with its bound one off. */
type Condition = { readonly text: string; readonly rule: Partial<Rules>; readonly slip?: Partial<Rules> };
type Goal = { readonly text: string; weight(x: number, i: number): number };

const GOALS: readonly Goal[] = [
  { text: "the number of good pairs", weight: () => 1 },
  { text: "the sum of xs[i] over all good pairs", weight: (x) => x },
  { text: "the sum of i over all good pairs", weight: (_, i) => i },
];

const PROBES = [12, 25, 40, 60].map((length) => integers(new Random(`probe ${length}`), length, 0, 30));

/** The first is the one that needs a tree of counts when the list is long. */
function drawConditions(random: Random): Condition[] {
  const [less, more, factor] = [random.int(1, 12), random.int(1, 12), random.int(2, 3)];
  const [gap, reach, modulus] = [2 * random.int(2, 3), random.int(3, 12), random.int(2, 3)];
  const remainder = random.int(0, modulus - 1);
  const others: Condition[] = [
    {
      text: `xs[i] <= ${factor} * xs[j] + ${more}`,
      rule: { highest: (x) => factor * x + more },
      slip: { highest: (x) => factor * x + more - 1 },
    },
    { text: `(xs[i] + xs[j]) % ${modulus} == ${remainder}`, rule: { sum: { modulus, remainder } } },
    { text: `j - i >= ${gap}`, rule: { gap }, slip: { gap: gap + 1 } },
    { text: `j <= 2 * i + ${reach}`, rule: { reach }, slip: { reach: reach - 1 } },
    { text: "(j - i) % 2 == 0", rule: { stride: 2 } },
  ];
  const first = { text: `xs[i] > xs[j] - ${less}`, rule: { lowest: (x: number) => x - less + 1 } };
  return [{ ...first, slip: { lowest: (x) => x - less } }, ...random.shuffle(others)];
}

/** Keeps the items that j can pair with in a Fenwick tree by value, one for each class of i and of xs[i]. */
function solve(xs: readonly number[], rules: Rules, { weight }: Goal): number {
  const {
    lowest,
    highest,
    sum: { modulus, remainder },
    gap,
    reach,
    stride,
  } = rules;
  const size = 1 + xs.reduce((most, x) => Math.max(most, x), 0);
  const trees = new Float64Array(stride * modulus * (size + 1));
  const treeOf = (index: number, value: number): number =>
    ((index % stride) * modulus + (value % modulus)) * (size + 1);
  const change = (i: number, sign: number): void => {
    const x = xs[i] as number;
    const [tree, amount] = [treeOf(i, x), sign * weight(x, i)];
    for (let node = x + 1; node <= size; node += node & -node) (trees[tree + node] as number) += amount;
  };
  const below = (tree: number, value: number): number => {
    let total = 0;
    for (let node = Math.min(value, size); node > 0; node -= node & -node)
      total += trees[tree + node] as number;
    return total;
  };
  let result = 0;
  for (let j = gap, oldest = 0; j < xs.length; j++) {
    change(j - gap, 1);
    while (oldest <= j - gap && j > 2 * oldest + reach) change(oldest++, -1);
    const x = xs[j] as number;
    const tree = treeOf(j, remainder + modulus - (x % modulus));
    result += below(tree, highest(x) + 1) - below(tree, lowest(x));
  }
  return result;
}

function largeCase(random: Random, rules: Rules, goal: Goal): Case {
  const [a, b] = [random.int(100, 999), random.int(1000, 9999)];
  const xs: number[] = [];
  for (let i = 0; i < LARGE_LENGTH; i++) xs.push(((((a * i + b) % 40009) * i) % 40009) % (LARGEST + 1));
  const input = `[(${a} * i + ${b}) * i % 40009 % ${LARGEST + 1} for i in range(${LARGE_LENGTH})]`;
  return { input, output: String(solve(xs, rules, goal)) };
}

function firstLevel(random: Random): Problem | undefined {
  const [factor, term] = [random.int(2, 9), random.int(1, 12)];
  const pair = (): number[] => integers(random, 2, 0, 30);
  return codeProblem<number[]>({
    question: `Write a Python function f(xs) that takes a list of two integers and returns xs[0] + ${factor} * xs[1] + ${term}.`,
    solve: ([x = 0, y = 0]) => x + factor * y + term,
    probes: PROBES,
    example: pair(),
    tests: Array.from({ length: 6 }, pair),
  });
}

export const pairCount = levelled({
  name: "pair_count",
  task_type: "coding",
  description:
    "Write a function that counts the pairs of a list that meet several conditions; long lists need a tree of counts.",
  max_level: 30,
  shortcuts: {
    ignored_rule: "leave a condition out",
    off_by_one: "mistake a strict bound for a loose one, or the reverse",
    slow: "try every pair",
  },
  generate(random, level) {
    if (level === 0) return firstLevel(random);
    const [isLarge, count] = [level >= LARGE_FROM, 1 + Math.floor((level + 2) / 6)];
    const drawn = drawConditions(random);
    const conditions = random.sample(isLarge ? drawn.slice(0, count) : drawn, count);
    const goal = random.pick(GOALS);
    const parts = conditions.map(({ rule }) => rule);
    const rulesOf = (given: readonly Partial<Rules>[]): Rules => Object.assign({}, LOOSE, ...given);
    const rules = rulesOf(parts);
    const slips = conditions.flatMap(({ slip }, place) =>
      (slip ? [{}, slip] : [{}]).map((part) => rulesOf(parts.with(place, part))),
    );
    const list = (length: number): number[] => integers(random, length, 0, 30);
    const size = isLarge
      ? "The list may have 50,000 items, and f must take well under 2 seconds."
      : "The list has at most 60 items.";
    return codeProblem<number[]>({
      question:
        `Write a Python function f(xs) for a list of integers from 0 to 10,000. ${size} A pair of indexes i < j, ` +
        `counted from 0, is good when:\n${bullets(conditions.map(({ text }) => text))}\nReturn ${goal.text}.`,
      solve: (xs) => solve(xs, rules, goal),
      probes: PROBES,
      example: list(8 + count),
      tests: [0, 6, 15, 25, 35, 40, 45, 50, 55, 60].map(list),
      nearMisses: { programs: slips.map((slip) => (xs) => solve(xs, slip, goal)), more: () => list(60) },
      large: () => (isLarge ? [largeCase(random, rules, goal)] : []),
    });
  },
});
