import type { Random } from "../../../../core/random.js";
import type { Family, Problem } from "../../../family.js";
import { numberProblem } from "../../number-problem.js";
import { listed } from "../../wording.js";

const COPRIME = [7, 9, 11, 13, 16, 17, 19, 23, 25, 29];
const PRIMES = [101, 211, 307, 401, 503, 601, 701, 809, 907, 1009, 1103, 1201];

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));
const lcm = (a: number, b: number): number => (a / gcd(a, b)) * b;

function remainders(random: Random): Problem | undefined {
  const moduli = random.sample(COPRIME, random.int(3, 4));
  const n = random.int(30, moduli.reduce(lcm) - 1);
  const clauses = moduli.map((modulus) => `${n % modulus} when divided by ${modulus}`);
  return numberProblem(`What is the least positive integer that leaves ${listed(clauses)}?`, n, [
    n,
    ...moduli,
  ]);
}

function power(random: Random): Problem | undefined {
  const [base, exponent, modulus] = [random.int(2, 99), random.int(100, 9999), random.pick(PRIMES)];
  let result = 1;
  for (const bit of exponent.toString(2)) result = (result * result * (bit === "1" ? base : 1)) % modulus;
  const question = `What is the remainder when ${base}^${exponent} is divided by ${modulus}?`;
  return numberProblem(question, result, [base, exponent, modulus]);
}

function congruence(random: Random): Problem | undefined {
  const modulus = random.pick(PRIMES);
  const [factor, x] = [random.int(12, modulus - 2), random.int(12, modulus - 1)];
  const rest = (factor * x) % modulus;
  const question = `What is the least positive integer x for which ${factor}x leaves ${rest} when divided by ${modulus}?`;
  return numberProblem(question, x, [factor, rest, modulus]);
}

function multiples(random: Random): Problem | undefined {
  const limit = random.int(1000, 20_000);
  const [a, b, c] = random.sample([4, 6, 7, 9, 10, 11, 14, 15, 21, 25], 3) as [number, number, number];
  const count = (...divisors: number[]): number => Math.floor(limit / divisors.reduce(lcm));
  const either = (also: number): number => count(a, also) + count(b, also) - count(a, b, also);
  const question = `How many integers from 1 to ${limit} are divisible by ${a} or ${b}, but not by ${c}?`;
  return numberProblem(question, either(1) - either(c), [limit, a, b, c]);
}

const SHAPES = [remainders, power, congruence, multiples];

export const numberTheory: Family = {
  name: "number_theory",
  difficulty: "hard",
  task_type: "math",
  description: "Systems of remainders, modular powers and inverses, and counts of multiples.",
  generate: (random) => random.pick(SHAPES)(random),
};
