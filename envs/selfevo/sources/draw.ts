import type { Awaitable } from "../../core/environment.js";
import { GymError } from "../../core/errors.js";
import { canonicalJson, type Json } from "../../core/json.js";
import type { Random } from "../../core/random.js";
import type { AnyFamily, Family, Problem } from "../family.js";

export type Split = "train" | "test";

const MAX_DRAWS = 1000;

/** Draws until a problem falls in `split`. A key has one split, so the two never share a problem. */
export function drawProblem(family: Family, random: Random, split: Split): Problem;
export function drawProblem(
  family: AnyFamily,
  random: Random,
  split: Split,
  level?: number,
): Awaitable<Problem>;
export function drawProblem(
  family: AnyFamily,
  random: Random,
  split: Split,
  level?: number,
): Awaitable<Problem> {
  const stream = random.stream(level === undefined ? family.name : `${family.name}/${level}`);
  const fits = (problem: Problem | undefined): problem is Problem =>
    problem !== undefined && splitOf(problem.key ?? problem.question) === split;
  const draw = (done: number): Awaitable<Problem> => {
    for (let draws = done; draws < MAX_DRAWS; draws++) {
      const problem = family.generate(stream, level ?? 0);
      if (problem instanceof Promise) return problem.then((made) => (fits(made) ? made : draw(draws + 1)));
      if (fits(problem)) return problem;
    }
    const fix = "it must return many problems with different keys";
    const place = level === undefined ? "" : ` at level ${level}`;
    throw new GymError(
      "INTERNAL",
      `family ${family.name} gave no ${split} problem${place} in ${MAX_DRAWS} draws; ${fix}`,
    );
  };
  return draw(0);
}

/** A quarter of all keys are `test`: FNV-1a, then a multiply that spreads it into the top bits. */
export function splitOf(key: Json): Split {
  const text = typeof key === "string" ? key : canonicalJson(key);
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 30 === 0 ? "test" : "train";
}
