import type { Random } from "../../../../core/random.js";
import type { Family, Problem } from "../../../family.js";
import { numberProblem } from "../../number-problem.js";

/** A term after the first, such as "- 3y". */
function plus(coefficient: number, variable = ""): string {
  return `${coefficient < 0 ? "-" : "+"} ${Math.abs(coefficient)}${variable}`;
}

function signed(random: Random, min: number, max: number): number {
  return random.int(min, max) * (random.chance(0.5) ? -1 : 1);
}

function brackets(random: Random): Problem | undefined {
  const [x, b, c] = [signed(random, 2, 99), signed(random, 1, 20), signed(random, 1, 40)];
  const [a, d] = random.sample([2, 3, 4, 5, 6, 7, 8, 9], 2) as [number, number];
  const e = a * (x + b) + c - d * x;
  // The givens are those of the collected form, which every rearrangement shares.
  return numberProblem(`Solve for x: ${a}(x ${plus(b)}) ${plus(c)} = ${d}x ${plus(e)}`, x, [
    a,
    d,
    x,
    a * b + c,
  ]);
}

function quotient(random: Random): Problem | undefined {
  const [x, d] = [signed(random, 2, 99), signed(random, 1, 30)];
  const [a, c] = random.sample([2, 3, 4, 5, 6, 7, 8, 9], 2) as [number, number];
  const b = c * (x + d) - a * x;
  return numberProblem(`Solve for x: (${a}x ${plus(b)}) / ${c} = x ${plus(d)}`, x, [a, c, x, c * d]);
}

function twoUnknowns(random: Random): Problem | undefined {
  const [x, y] = [signed(random, 2, 60), signed(random, 2, 60)];
  const [a, b, c, d] = [random.int(2, 9), signed(random, 2, 9), random.int(2, 9), signed(random, 2, 9)];
  if (a * d === b * c) return undefined;
  const [asked, value] = random.pick([
    ["x", x],
    ["y", y],
    ["x + y", x + y],
    ["x * y", x * y],
  ] as const);
  const system = `${a}x ${plus(b, "y")} = ${a * x + b * y} and ${c}x ${plus(d, "y")} = ${c * x + d * y}`;
  return numberProblem(`If ${system}, what is ${asked}?`, value, [a, b, c, d, x, y]);
}

function threeUnknowns(random: Random): Problem | undefined {
  const [x, y, z, k] = [random.int(2, 90), random.int(2, 90), random.int(2, 90), random.int(2, 5)];
  const [asked, value] = random.pick([
    ["x", x],
    ["z", z],
    ["x + y + z", x + y + z],
  ] as const);
  const system = `x + y = ${x + y}, y + z = ${y + z} and ${k}x + z = ${k * x + z}`;
  return numberProblem(`If ${system}, what is ${asked}?`, value, [k, x, y, z]);
}

const SHAPES = [brackets, quotient, twoUnknowns, threeUnknowns];

export const linearEquations: Family = {
  name: "linear_equations",
  difficulty: "medium",
  task_type: "math",
  description: "Solve linear equations in one, two or three unknowns.",
  generate: (random) => random.pick(SHAPES)(random),
};
