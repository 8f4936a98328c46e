import type { Random } from "../../../../core/random.js";
import type { Family, Problem } from "../../../family.js";
import { numberProblem } from "../../number-problem.js";

type Shape = (random: Random) => Problem | undefined;

const ask = (expression: string, value: number, ...operands: number[]): Problem | undefined =>
  numberProblem(`What is ${expression}?`, value, operands);

const add: Shape = (random) => {
  const [a, b] = [random.int(2, 99), random.int(2, 99)];
  return ask(`${a} + ${b}`, a + b, a, b);
};

const subtract: Shape = (random) => {
  const [b, rest] = [random.int(2, 60), random.int(1, 99)];
  return ask(`${b + rest} - ${b}`, rest, b + rest, b);
};

const multiply: Shape = (random) => {
  const [a, b] = [random.int(2, 40), random.int(2, 12)];
  return ask(`${a} * ${b}`, a * b, a, b);
};

const divide: Shape = (random) => {
  const [quotient, b] = [random.int(2, 40), random.int(2, 12)];
  return ask(`${quotient * b} / ${b}`, quotient, quotient * b, b);
};

const addThree: Shape = (random) => {
  const [a, b, c] = [random.int(10, 50), random.int(2, 40), random.int(2, 20)];
  if (a + b > c && random.chance(0.5)) return ask(`${a} + ${b} - ${c}`, a + b - c, a, b, c);
  return ask(`${a} + ${b} + ${c}`, a + b + c, a, b, c);
};

const multiplyAndAdd: Shape = (random) => {
  const [a, b, c] = [random.int(2, 12), random.int(2, 12), random.int(2, 60)];
  return ask(random.chance(0.5) ? `${a} * ${b} + ${c}` : `${c} + ${a} * ${b}`, a * b + c, a, b, c);
};

const SHAPES = [add, add, add, subtract, subtract, multiply, divide, addThree, addThree, multiplyAndAdd];

export const arithmetic: Family = {
  name: "arithmetic",
  difficulty: "easy",
  task_type: "math",
  description: "One or two operations on small whole numbers.",
  generate: (random) => random.pick(SHAPES)(random),
};
