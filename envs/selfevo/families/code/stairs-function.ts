import type { Random } from "../../../core/random.js";
import type { Problem } from "../../family.js";
import { levelled } from "../levelled.js";
import { ascending } from "../list-answer.js";
import { listed } from "../wording.js";
import { bullets, type Case, codeProblem } from "./code-problem.js";
import { farWays, nearWays, type Staircase, type StairRule } from "./stair-ways.js";

const TOP = 120;
const FAR_FROM = 10;
const PROBES = [5, 9, 14, 23, 37, 61];

/** `slip` is the rule as a careless reader takes it. */
type Rule = StairRule & { readonly slip?: StairRule["weight"] };

function drawRules(random: Random, moves: readonly number[], gap: number): Rule[] {
  const [even, styled] = random.sample(moves, 2);
  const styles = random.int(2, 5);
  const pairs = moves.flatMap((a) => moves.filter((b) => a !== b).map((b) => [a, b]));
  return [
    {
      text: `no move lands on a multiple of ${gap}`,
      weight: (from, move) => Number((from + move) % gap !== 0),
      slip: (from, move) => Number((from + move + 1) % gap !== 0),
    },
    { text: "no two moves in a row have the same length", weight: (_, move, last) => Number(move !== last) },
    {
      text: `a move of ${even} starts only from an even stair`,
      weight: (from, move) => Number(move !== even || from % 2 === 0),
      slip: (from, move) => Number(move !== even || from % 2 === 1),
    },
    {
      text: `a move of ${styled} can be made in ${styles} styles, which count as different ways`,
      weight: (_, move) => (move === styled ? styles : 1),
    },
    ...random.sample(pairs, 3).map(
      ([a, b]): Rule => ({
        text: `a move of ${a} never comes right after a move of ${b}`,
        weight: (_, move, last) => Number(move !== a || last !== b),
      }),
    ),
  ];
}

function farCases(random: Random, staircase: Staircase, base: number, top: number): Case[] {
  const counts = [0.1, 0.5].map((least) =>
    Math.floor(((least + 0.4 * random.float()) * top) / staircase.period),
  );
  return farWays(staircase, base, counts).map((ways, index) => ({
    input: String(base + staircase.period * (counts[index] as number)),
    output: String(ways),
  }));
}

function firstLevel(random: Random): Problem | undefined {
  const [start, stride] = [random.int(1, 20), random.int(2, 9)];
  return codeProblem<number>({
    question:
      `A climber starts on stair ${start} and goes up ${stride} stairs with each move. ` +
      "Write a Python function f(n) that returns the climber's stair after n moves.",
    solve: (n) => start + stride * n,
    probes: PROBES,
    example: 2,
    tests: [0, 1, 3, 7, 20, 64],
  });
}

export const stairsFunction = levelled({
  name: "stairs_function",
  task_type: "coding",
  description:
    "Write a function that counts the ways up a staircase under rules; far stairs need powers of a matrix.",
  max_level: 30,
  shortcuts: {
    ignored_rule: "leave a rule out",
    off_by_one: "number the stairs one off",
    slow: "fill a table of every stair",
  },
  generate(random, level) {
    if (level === 0) return firstLevel(random);
    const moves = ascending(random.sample([1, 2, 3, 4, 5, 6, 7], Math.min(4, 2 + Math.floor(level / 3))));
    const gap = random.int(4, 9);
    const rules = random.sample(drawRules(random, moves, gap), Math.floor((level + 1) / 5));
    const staircase: Staircase = { moves, rules, period: 2 * gap, modulus: random.int(1000, 9999) };
    const ways = nearWays(staircase);
    const base = random.int(40, 60);
    if (ways(base) === 0) return undefined;
    const slips = rules.flatMap(({ text, slip }, place) => [
      rules.toSpliced(place, 1),
      ...(slip ? [rules.with(place, { text, weight: slip })] : []),
    ]);
    const power = level < FAR_FROM ? undefined : 10 + Math.floor((level - FAR_FROM) / 4);
    const terms = rules.length > 0 ? ` These rules hold:\n${bullets(rules.map(({ text }) => text))}\n` : " ";
    const size = power ? `10^${power}, and f must take well under 2 seconds` : TOP;
    return codeProblem<number>({
      question:
        `A climber starts on stair 0 and goes up in moves whose allowed lengths are ${listed(moves)}.${terms}` +
        "Write a Python function f(n) that returns the number of ways, as sequences of moves, to end exactly on " +
        `stair n, modulo ${staircase.modulus}. n is from 1 to ${size}.`,
      solve: ways,
      probes: PROBES,
      example: random.int(10, 14),
      tests: [1, 15, 25, 40, 55, 70, 82, 92, 102, 112].map((least) => least + random.int(0, 8)),
      nearMisses: {
        programs: [(n) => ways(n - 1), ...slips.map((slip) => nearWays({ ...staircase, rules: slip }))],
        more: () => random.int(15, TOP),
      },
      large: () => (power ? farCases(random, staircase, base, 10 ** power) : []),
    });
  },
});
