import { z } from "zod";
import { levelled } from "../levelled.js";
import { ascending } from "../list-answer.js";
import { range } from "../numbers.js";
import { allowance, checkNumbers, queryTool, refusal } from "./inquiry.js";

type Term = [coefficient: number, exponent: number];
type Polynomial = { terms: Term[]; largestInput: number; modulus: number };

/** The square of each is exact in a double, and no value is large enough to spell out the terms. */
const PRIMES = [1009, 2003, 3001, 4001, 5003, 6007, 7001, 8009, 9001, 10007];
/** Above every value at level 0, whose question therefore has no modulus. */
const NEVER_REACHED = 1_000_003;

const evaluate = queryTool<{ x: number }, Polynomial>({
  name: "evaluate",
  description: "Gives f(x) for one whole number x.",
  input: z.object({ x: z.int() }),
  answer({ x }, { terms, largestInput, modulus }) {
    if (x < 0 || x > largestInput) return refusal(`x must be from 0 to ${largestInput}.`);
    let value = 0;
    for (const [coefficient, exponent] of terms) {
      let term = coefficient;
      for (let done = 0; done < exponent; done++) term = (term * x) % modulus;
      value = (value + term) % modulus;
    }
    return `f(${x}) = ${value}`;
  },
});

export const hiddenPolynomial = levelled({
  name: "hidden_polynomial",
  task_type: "math",
  description: "Find the exponents of a polynomial with few terms and a high degree, from two values a term.",
  max_level: 30,
  tools: [evaluate],
  shortcuts: { interpolate: "fit the polynomial of lowest degree to the values" },
  check: checkNumbers("any order", "exponent"),
  generate(random, level) {
    const count = 1 + Math.floor(level / 2);
    const degree = level === 0 ? 4 : 40 + 20 * level;
    const modulus = level === 0 ? NEVER_REACHED : random.pick(PRIMES);
    const exponents = ascending(random.sample(range(degree), count)).map((index) => index + 1);
    const terms = exponents.map(
      (exponent): Term => [random.int(2, level === 0 ? 30 : modulus - 1), exponent],
    );
    const largestInput = level === 0 ? 10 : modulus - 1;
    const modulo = level === 0 ? "" : ` Its values are given modulo the prime ${modulus}.`;
    const [shape, form] =
      count === 1
        ? ["is f(x) = c * x^e", "the exponent e"]
        : [
            `f(x) is a sum of ${count} terms c * x^e with different exponents`,
            "the exponents, separated by commas",
          ];
    return {
      question:
        `A hidden function ${shape}, where c is a whole number from 2 to ${level === 0 ? 30 : modulus - 1} ` +
        `and e is a whole number from 1 to ${degree}.${count === 1 ? "" : " Each term has its own c."}${modulo} ` +
        `Use the evaluate tool, with x from 0 to ${largestInput}. Answer with ${form}.`,
      expected: exponents.join(", "),
      hidden: { terms, largestInput, modulus },
      key: terms,
      ...allowance(2 * count),
    };
  },
});
