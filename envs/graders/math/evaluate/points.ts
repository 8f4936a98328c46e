// Where two formulas are compared. The points are seeded by the variables' names, so a verdict repeats.

import { arg, holds, isVariable, partsOf, type Tree, variablesOf } from "../tree.js";
import { type Value, whole } from "./arithmetic.js";
import type { Point } from "./evaluate.js";
import { hashOf } from "./functions.js";

/** A prime, so that no small multiple of a coordinate is whole. */
const OVER = 251;
/** The ranges of the coordinates. A range around zero gives each variable a sign of its own. */
const RANGES = [
  [1, 6],
  [0, 1],
  [-6, -1],
  [-4, 4],
  [6, 12],
  [-1, 1],
  [0, 1],
] as const;
/** Enough for the remainders of small divisors, and for the cases of `abs`, `min` and `max`. */
const MANY_POINTS = 24;
const COUNTING_LETTER = /^[jkmnN]$/;
const STEPS = new Set(["floor", "ceil", "gcd", "lcm", "!!"]);
const KINKS = new Set(["abs", "min", "max", "root", "floor", "ceil", "gcd", "lcm"]);

export type Points = {
  readonly near: readonly Point[];
  /** Past every number under a bar, root or the like, where |x − 100| parts from 100 − x. */
  readonly far: readonly Point[];
};

export function pointsFor(expected: readonly Tree[], candidate: readonly Tree[]): Points {
  const names = [...variablesOf(...expected, ...candidate)].sort();
  if (names.length === 0) return { near: [new Map()], far: [] };
  const counts = countingVariables(expected);
  const parts = [...expected, ...candidate].flatMap((node) => partsOf(node));
  const kinks = parts.filter(
    (part) => part.op === "function" && KINKS.has(part.text) && holds(part, isVariable),
  );
  const point = (index: number, [low, high]: readonly [number, number], start: number): Point =>
    new Map(
      names.map((name, place) => {
        const hash = hashOf(`${name} ${index}`);
        if (counts.has(name))
          return [name, whole(start + (name === [...counts][0] ? index : hash % MANY_POINTS))];
        // At first neighbours take opposite signs, and each variable takes both. Later signs are drawn.
        const side = index < RANGES.length ? place + Number(low < -1) : hash >>> 20;
        const sign = low * high < 0 && side % 2 === 0 ? -1 : 1;
        return [name, coordinate(hash, low * high < 0 ? 0 : low, high, sign)];
      }),
    );
  const hasCases = names.length > 1 && kinks.some(({ text }) => text !== "root");
  const length = counts.size > 0 || hasCases ? MANY_POINTS : RANGES.length;
  const near = Array.from({ length }, (_, index) => point(index, RANGES[index % RANGES.length] ?? [0, 1], 2));
  if (kinks.length === 0) return { near, far: [] };
  const numbers = [...new Set(kinks.flatMap((kink) => partsOf(kink)))].map(sizeOf);
  const edge = 2 * Math.min(1e9, Math.max(6, ...numbers));
  return { near, far: [point(0, [edge, 2 * edge], edge), point(1, [-2 * edge, -edge], 3 * edge)] };
}

/** About how large a numeral or a power of numerals is, and 0 for anything else. */
function sizeOf(node: Tree): number {
  if (node.op === "number") return Math.ceil(Number(node.text));
  return node.op === "power" ? sizeOf(arg(node)) ** Math.min(1000, sizeOf(arg(node, 1))) : 0;
}

function coordinate(hash: number, low: number, high: number, sign: number): Value {
  const numerator = low * OVER + (hash % ((high - low) * OVER));
  return { ...whole(sign * (numerator % OVER === 0 ? numerator + 1 : numerator)), over: BigInt(OVER) };
}

/** The variables that the expected answer treats as whole numbers. The policy has no say in this. */
function countingVariables(expected: readonly Tree[]): Set<string> {
  const counts = expected
    .flatMap((node) => partsOf(node))
    .flatMap((part) => {
      if (part.op === "series") return [...variablesOf(arg(part, 1), arg(part, 2))];
      if (part.op === "power" && arg(part).op === "negate" && arg(arg(part)).op === "number") {
        return [...variablesOf(arg(part, 1))];
      }
      if (part.op !== "function" || !STEPS.has(part.text)) return [];
      const rounds = part.text === "floor" || part.text === "ceil";
      return [...variablesOf(part)].filter((name) => !rounds || COUNTING_LETTER.test(name));
    });
  return new Set(counts);
}
