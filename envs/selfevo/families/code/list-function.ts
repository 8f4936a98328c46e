import { levelled } from "../levelled.js";
import { range } from "../numbers.js";
import { codeProblem, integers } from "./code-problem.js";
import { applyAll, drawSteps, type Step, type StepMaker, stepsText } from "./pipeline.js";

type List = number[];
type Edit = (xs: List) => List;

const step = (text: string, apply: Edit, ...slips: Edit[]): Step<List> => ({ text, apply, slips });
const each =
  (change: (x: number, index: number) => number): Edit =>
  (xs) =>
    xs.map(change);
const keep =
  (test: (x: number, index: number) => boolean): Edit =>
  (xs) =>
    xs.filter(test);
const rotate =
  (count: number): Edit =>
  (xs) =>
    xs.map((_, index) => xs.at((index + count) % xs.length) as number);
const blocks =
  (size: number, change: (block: List) => List): Edit =>
  (xs) =>
    range(Math.ceil(xs.length / size)).flatMap((block) => change(xs.slice(block * size, (block + 1) * size)));
/** The item that a share of the others lie below. */
const quantile = (xs: List, share: number): number =>
  xs.toSorted((a, b) => a - b)[Math.floor(share * xs.length)] ?? 0;

const PLAIN: readonly StepMaker<List>[] = [
  (random) => {
    const term = random.int(1, 40);
    return step(
      `add ${term} to each item`,
      each((x) => x + term),
    );
  },
  (random) => {
    const factor = random.int(2, 25);
    return step(
      `multiply each item by ${factor}`,
      each((x) => x * factor),
    );
  },
  (random, met) => {
    const low = quantile(met, 0.1 + 0.15 * random.float());
    return step(
      `keep the items that are greater than ${low}`,
      keep((x) => x > low),
      keep((x) => x >= low),
    );
  },
];

const MAKERS: readonly StepMaker<List>[] = [
  ...PLAIN,
  (random, met) => {
    const high = quantile(met, 0.75 + 0.15 * random.float());
    return step(
      `keep the items that are at most ${high}`,
      keep((x) => x <= high),
      keep((x) => x < high),
    );
  },
  (random, met) => {
    const [low, term] = [random.pick(met), random.int(2, 30)];
    const lower = (from: number): Edit => each((x) => (x >= from ? x - term : x));
    return step(`subtract ${term} from each item that is at least ${low}`, lower(low), lower(low + 1));
  },
  (random) => {
    const modulus = random.int(41, 199);
    const text = `replace each item by its remainder modulo ${modulus}, from 0 to ${modulus - 1}`;
    return step(
      text,
      each((x) => ((x % modulus) + modulus) % modulus),
    );
  },
  (random) => {
    const [period, term] = [random.int(2, 5), random.int(2, 30)];
    const raise = (first: number): Edit =>
      each((x, index) => ((index + first) % period === 0 ? x + term : x));
    return step(`add ${term} to each item whose index is a multiple of ${period}`, raise(0), raise(1));
  },
  (random) => {
    const count = random.int(1, 6);
    const text = `move the first item to the end, and do so ${count} times in all`;
    return step(count === 1 ? "move the first item to the end" : text, rotate(count), rotate(-count));
  },
  (random) => {
    const size = random.int(2, 5);
    return step(
      `cut the list into blocks of ${size}, of which the last may be shorter, and reverse each block`,
      blocks(size, (block) => block.reverse()),
      blocks(size, (block) => (block.length === size ? block.reverse() : block)),
    );
  },
  () => {
    const differences =
      (sign: number): Edit =>
      (xs) =>
        xs.map((x, i) => (i === 0 ? x : sign * (x - (xs[i - 1] ?? 0))));
    const text = "subtract from each item but the first the item that stood before it, all at once";
    return step(text, differences(1), differences(-1));
  },
  () =>
    step("replace each item by the sum of the items up to and including it", (xs) => {
      let total = 0;
      return xs.map((x) => (total += x));
    }),
  () =>
    step(
      "keep only the first occurrence of each value",
      (xs) => [...new Set(xs)],
      (xs) => [...new Set(xs.toReversed())].reverse(),
    ),
  () => {
    const toFront = (xs: List, index: number): List => [
      ...xs.slice(index, index + 1),
      ...xs.toSpliced(index, 1),
    ];
    return step(
      "move the largest item, if there is one, to the front; of equal items, move the last",
      (xs) => toFront(xs, xs.lastIndexOf(Math.max(...xs))),
      (xs) => toFront(xs, xs.indexOf(Math.max(...xs))),
    );
  },
  (random) => {
    const divisor = random.int(2, 4);
    const parted = (xs: List): List[] => [
      xs.filter((x) => x % divisor === 0),
      xs.filter((x) => x % divisor !== 0),
    ];
    const text = `move the items that are divisible by ${divisor} to the front, keeping the order within both parts`;
    return step(
      text,
      (xs) => parted(xs).flat(),
      (xs) => parted(xs).reverse().flat(),
    );
  },
  () => step("append a reversed copy of the list to it", (xs) => [...xs, ...xs.toReversed()]),
];

const PROBES = [range(61).map((index) => ((index * 17) % 61) - 30), [0, 1, 0, -3, 9, 9, 4]];
const MAX_SIZE = 1_000_000;

function isSound(lists: readonly List[]): boolean {
  const { length } = lists.at(-1) as List;
  return length >= 8 && length <= 40 && lists.every((xs) => xs.every((x) => Math.abs(x) < MAX_SIZE));
}

export const listFunction = levelled({
  name: "list_function",
  task_type: "coding",
  description: "Write a function that puts a list of integers through a chain of steps.",
  max_level: 30,
  shortcuts: {
    ignored_rule: "leave a step out",
    off_by_one: "take a bound or an index one off, or break a tie the other way",
  },
  generate(random, level) {
    const list = (length: number): List => integers(random, length, -30, 30);
    const repeated = list(4);
    const tests = [
      ...[0, 1, 2, 3, 5].map(list),
      [...repeated, ...repeated],
      ...[9, 12, 14, 17, 19, 23].map(list),
    ];
    const steps = drawSteps(random, level === 0 ? PLAIN : MAKERS, level + 1, tests, isSound);
    if (!steps) return undefined;
    return codeProblem<List>({
      question: `Write a Python function f(xs) that takes a list of integers and returns the list after ${stepsText(steps)}`,
      solve: (xs) => applyAll(steps, xs),
      probes: PROBES,
      example: list(level === 0 ? 4 : 7),
      tests,
    });
  },
});
