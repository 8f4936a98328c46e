import type { Random } from "../../../../core/random.js";
import type { Family } from "../../../family.js";
import { listed } from "../../wording.js";
import { codeProblem } from "./code-problem.js";

const TOP = 120;

/** Each rule fills in the number of ways to reach every stair up to the top. */
type Rule = { text: string; count(moves: readonly number[], modulus: number): number[] };

function inOrder(moves: readonly number[], modulus: number, broken: (stair: number) => boolean): number[] {
  const ways = [1];
  for (let stair = 1; stair <= TOP; stair++) {
    const from = moves.filter((move) => move <= stair);
    ways.push(
      broken(stair) ? 0 : from.reduce((sum, move) => sum + (ways[stair - move] as number), 0) % modulus,
    );
  }
  return ways;
}

function neverShorter(moves: readonly number[], modulus: number): number[] {
  const ways: number[] = [1, ...Array(TOP).fill(0)];
  for (const move of moves) {
    for (let stair = move; stair <= TOP; stair++) {
      ways[stair] = ((ways[stair] as number) + (ways[stair - move] as number)) % modulus;
    }
  }
  return ways;
}

function neverTwice(moves: readonly number[], modulus: number): number[] {
  const ways = [1];
  const byLastMove = [moves.map(() => 0)];
  for (let stair = 1; stair <= TOP; stair++) {
    const row = moves.map((move, index) =>
      move > stair
        ? 0
        : (ways[stair - move] as number) - (byLastMove[stair - move]?.[index] as number) + modulus,
    );
    byLastMove.push(row.map((count) => count % modulus));
    ways.push(row.reduce((sum, count) => sum + count) % modulus);
  }
  return ways;
}

function drawRule(random: Random): Rule {
  const period = random.int(5, 13);
  return random.pick<Rule>([
    { text: "", count: (moves, modulus) => inOrder(moves, modulus, () => false) },
    {
      text: ` No move may land on a multiple of ${period}.`,
      count: (moves, modulus) => inOrder(moves, modulus, (stair) => stair % period === 0),
    },
    { text: " No move may be shorter than the one before it.", count: neverShorter },
    { text: " Two moves in a row may not have the same length.", count: neverTwice },
  ]);
}

const PROBES = [5, 9, 14, 23, 37, 61, 89, 113];

export const stairsFunction: Family = {
  name: "stairs_function",
  difficulty: "hard",
  task_type: "coding",
  description:
    "Write a function that counts the ways up a staircase under a rule; it needs dynamic programming.",
  generate(random) {
    const moves = random.sample([1, 2, 3, 4, 5, 6, 7, 8, 9], random.int(3, 5)).sort((a, b) => a - b);
    const [rule, modulus] = [drawRule(random), random.int(1000, 9999)];
    const ways = rule.count(moves, modulus);
    return codeProblem<number>({
      question:
        `A climber starts on stair 0 and goes up in moves whose allowed lengths are ${listed(moves)}.${rule.text} ` +
        `Write a Python function f(n), for n from 1 to ${TOP}, that returns the number of sequences of moves that ` +
        `end exactly on stair n, modulo ${modulus}.`,
      solve: (n) => ways[n] as number,
      probes: PROBES,
      example: random.int(10, 14),
      hidden: [1, 15, 25, 40, 55, 70, 82, 92, 102, 112].map((least) => least + random.int(0, 8)),
    });
  },
};
