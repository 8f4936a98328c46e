import type { Random } from "../../../core/random.js";
import type { Problem } from "../../family.js";
import { levelled } from "../levelled.js";
import { range } from "../numbers.js";
import { bullets, codeProblem, integers } from "./code-problem.js";

/** A remainder that is kept as the digits are read from the left, and must end as `wanted`. */
type Tally = { readonly modulus: number; readonly wanted: number; next(kept: number, digit: number): number };
type Rule = { readonly text: string; readonly tally?: Tally; allows?(last: number, digit: number): boolean };

const LARGE_FROM = 6;
const PROBES = [99, 777, 4321, 98_765];

function drawRules(random: Random): Rule[] {
  const [modulus, divisor, counted] = [random.int(2, 5), random.pick([3, 4, 6, 7]), random.int(0, 9)];
  const [wanted, spread, total] = [random.int(0, modulus - 1), random.int(4, 7), random.int(6, 12)];
  return [
    {
      text: `its digit sum leaves the remainder ${wanted} when divided by ${modulus}`,
      tally: { modulus, wanted, next: (kept, digit) => kept + digit },
    },
    {
      text: `it is divisible by ${divisor}`,
      tally: { modulus: divisor, wanted: 0, next: (kept, digit) => 10 * kept + digit },
    },
    {
      text: `the digit ${counted} occurs in it an odd number of times`,
      tally: { modulus: 2, wanted: 1, next: (kept, digit) => kept + Number(digit === counted) },
    },
    { text: "no two neighbouring digits are equal", allows: (last, digit) => last !== digit },
    {
      text: `neighbouring digits differ by at most ${spread}`,
      allows: (last, digit) => Math.abs(last - digit) <= spread,
    },
    {
      text: `no two neighbouring digits add up to ${total}`,
      allows: (last, digit) => last + digit !== total,
    },
    ...integers(random, 2, 10, 99).map(
      (pair): Rule => ({
        text: `it does not contain "${pair}"`,
        allows: (last, digit) => 10 * last + digit !== pair,
      }),
    ),
  ];
}

/** Makes the function that counts the good numbers from 1 to n. A state is all tallies as one number. */
function counter(rules: readonly Rule[]): (n: number) => number {
  let [moves, accepted] = [[new Array<number>(10).fill(0)], 0];
  for (const { modulus, wanted, next } of rules.flatMap(({ tally }) => tally ?? [])) {
    moves = moves.flatMap((row) =>
      range(modulus).map((kept) => row.map((to, digit) => to * modulus + (next(kept, digit) % modulus))),
    );
    accepted = accepted * modulus + wanted;
  }
  const followers = range(10).map((last) =>
    range(10).filter((digit) => rules.every((rule) => rule.allows?.(last, digit) ?? true)),
  );
  /** By the digits still to come, and then by 10 * state + last digit: the good ways to go on. */
  const tables = [new Float64Array(10 * moves.length).fill(1, 10 * accepted, 10 * accepted + 10)];
  const onward = (table: Float64Array, state: number, digits: readonly number[]): number => {
    const row = moves[state] as number[];
    let ways = 0;
    for (const digit of digits) ways += table[10 * (row[digit] as number) + digit] as number;
    return ways;
  };
  const tableFor = (left: number): Float64Array => {
    while (tables.length <= left) {
      const shorter = tables.at(-1) as Float64Array;
      tables.push(
        shorter.map((_, cell) => onward(shorter, Math.floor(cell / 10), followers[cell % 10] as number[])),
      );
    }
    return tables[left] as Float64Array;
  };
  return (n) => {
    const digits = [...String(n + 1)].map(Number);
    let [count, state, allowed] = [0, 0, range(10).slice(1)];
    for (let left = 0; left < digits.length - 1; left++) count += onward(tableFor(left), 0, allowed);
    for (const [place, digit] of digits.entries()) {
      count += onward(
        tableFor(digits.length - 1 - place),
        state,
        allowed.filter((other) => other < digit),
      );
      if (!allowed.includes(digit)) break;
      [state, allowed] = [moves[state]?.[digit] as number, followers[digit] as number[]];
    }
    return count;
  };
}

/** The least n whose count is that of `near`. It is good itself, so it shows a program that leaves n out. */
function lastGood(count: (n: number) => number, near: number): number {
  const wanted = count(near);
  let [low, high] = [1, near];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (count(middle) < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

function firstLevel(random: Random): Problem | undefined {
  const [low = 0, high = 0] = random.sample(range(10), 2).sort();
  const number = (length: number): number => Number(integers(random, length, 0, 9).join(""));
  return codeProblem<number>({
    question: `Write a Python function f(n) that returns how many digits of the whole number n are from ${low} to ${high}, both included.`,
    solve: (n) => [...String(n)].filter((digit) => low <= Number(digit) && Number(digit) <= high).length,
    probes: range(10),
    example: number(5),
    tests: [
      ...[low - 1, low, high, high + 1].map((digit) => ((digit + 10) % 10) * 111),
      ...[4, 7, 9, 11, 13, 15].map(number),
    ],
  });
}

export const digitCount = levelled({
  name: "digit_count",
  task_type: "coding",
  description:
    "Write a function that counts the numbers up to n whose digits obey rules; a large n needs counting digit by digit.",
  max_level: 30,
  shortcuts: {
    ignored_rule: "leave a rule out",
    off_by_one: "count from 0, or stop before n",
    slow: "try every number",
  },
  generate(random, level) {
    if (level === 0) return firstLevel(random);
    const rules = random.sample(drawRules(random), 1 + Math.floor((level + 2) / 5));
    const count = counter(rules);
    const power = level < LARGE_FROM ? undefined : 10 + Math.floor((level - LARGE_FROM) / 4.5);
    const near = (digits: number): number => random.int(10 ** (digits - 1), 10 ** digits - 1);
    const size = power ? `10^${power}, and f must take well under 2 seconds` : "10,000";
    return codeProblem<number>({
      question:
        `A whole number, written without leading zeros, is good when:\n${bullets(rules.map(({ text }) => text))}\n` +
        `Write a Python function f(n) that returns how many numbers from 1 to n, both included, are good. n is from 1 to ${size}.`,
      solve: count,
      probes: PROBES,
      example: near(3),
      tests: [...[1, 2, 3, 3, 4, 4, 4].map(near), 1000, 9999, lastGood(count, near(4))],
      nearMisses: {
        programs: [(n) => count(n - 1), ...rules.map((_, place) => counter(rules.toSpliced(place, 1)))],
        more: () => near(4),
      },
      large: () =>
        (power ? [near(power), lastGood(count, near(power))] : []).map((n) => ({
          input: String(n),
          output: String(count(n)),
        })),
    });
  },
});
