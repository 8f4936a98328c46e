// Counts the ways up a staircase: stair by stair, or to a far stair by powers of a matrix.

import { range, sum } from "../numbers.js";

/** `weight` is the number of ways in which the rule lets a move be made. `last` is 0 before the first move. */
export type StairRule = { readonly text: string; weight(from: number, move: number, last: number): number };

/** The weights repeat every `period` stairs. `modulus` is small enough that sums of products stay exact. */
export type Staircase = {
  readonly moves: readonly number[];
  readonly rules: readonly StairRule[];
  readonly period: number;
  readonly modulus: number;
};

/** For one stair, the ways to stand on it after each move, and last after no move at all. */
type Landing = number[];

/** Makes a function that adds the landing of `stair` to the landings below it. */
function climber({ moves, rules, period, modulus }: Staircase): (landings: Landing[], stair: number) => void {
  const weights = range(period).map((from) =>
    moves.map((move) =>
      [...moves, 0].map((last) => rules.reduce((all, rule) => all * rule.weight(from, move, last), 1)),
    ),
  );
  return (landings, stair) => {
    const landing = moves.map((move, index) => {
      if (move > landings.length) return 0;
      const weight = weights[(stair - move) % period]?.[index] as number[];
      const below = landings[landings.length - move] as Landing;
      return below.reduce((ways, count, last) => ways + count * (weight[last] as number), 0) % modulus;
    });
    landings.push(landing);
  };
}

/** Makes a function that climbs only as far as it is asked to. */
function landingsOf(staircase: Staircase): (stair: number) => Landing {
  const climb = climber(staircase);
  const landings = [[...staircase.moves.map(() => 0), 1]];
  return (stair) => {
    while (landings.length <= stair) climb(landings, landings.length);
    return landings[stair] as Landing;
  };
}

export function nearWays(staircase: Staircase): (stair: number) => number {
  const landing = landingsOf(staircase);
  return (stair) => sum(landing(stair)) % staircase.modulus;
}

function times(vector: Float64Array, matrix: readonly Float64Array[], modulus: number): Float64Array {
  const size = vector.length;
  const product = new Float64Array(size);
  for (let i = 0; i < size; i++) {
    const [factor, row] = [vector[i] as number, matrix[i] as Float64Array];
    if (factor !== 0) for (let j = 0; j < size; j++) (product[j] as number) += factor * (row[j] as number);
  }
  for (let j = 0; j < size; j++) (product[j] as number) %= modulus;
  return product;
}

/** The ways to reach stair `base` + `period` * count, for each of `counts`. `base` is above the longest move. */
export function farWays(staircase: Staircase, base: number, counts: readonly number[]): number[] {
  const { moves, period, modulus } = staircase;
  const [depth, width] = [Math.max(...moves), moves.length];
  const [climb, landing] = [climber(staircase), landingsOf(staircase)];
  let matrix: Float64Array[] = range(depth * width).map((unit) => {
    const landings = range(depth).map((row) => moves.map((_, last) => Number(row * width + last === unit)));
    for (let step = 1; step <= period; step++) climb(landings, base + step);
    return Float64Array.from(landings.slice(-depth).flat());
  });
  const start = Float64Array.from(range(depth).flatMap((row) => landing(base - depth + 1 + row)));
  let vectors: Float64Array[] = counts.map(() => start);
  for (let bit = 1; bit <= Math.max(...counts); bit *= 2) {
    const power = matrix;
    const isSet = (index: number): boolean => Math.floor((counts[index] as number) / bit) % 2 === 1;
    vectors = vectors.map((vector, index) => (isSet(index) ? times(vector, power, modulus) : vector));
    matrix = power.map((row) => times(row, power, modulus));
  }
  return vectors.map((vector) => sum([...vector.slice(-width)]) % modulus);
}
