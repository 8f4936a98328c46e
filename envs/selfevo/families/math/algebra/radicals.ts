import type { Random } from "../../../../core/random.js";
import { levelled } from "../../levelled.js";
import { numberDraft } from "../../number-draft.js";
import { fraction, keyOf, nonZero, range } from "../../numbers.js";
import { sumText } from "./polynomials.js";

/** a + b times the problem's root. */
type Surd = readonly [a: bigint, b: bigint];

/** `careless` is what comes of taking the root of a square without minding its sign. */
type Factor = { readonly text: string; readonly value: Surd; readonly careless: Surd };

const SQUARE_FREE = [2, 3, 5, 6, 7, 10, 11, 13];
const DIVISION_LEVEL = 4;
const NESTED_LEVEL = 8;

const product = (factors: readonly Surd[], d: bigint): Surd =>
  factors.reduce(([a, b], [p, q]) => [a * p + b * q * d, a * q + b * p], [1n, 0n]);

function surdText(random: Random, [a, b]: Surd, d: bigint): string {
  const root = random.chance(0.5)
    ? ([b, `\\sqrt{${d}}`] as const)
    : ([b < 0n ? -1n : 1n, `\\sqrt{${b * b * d}}`] as const);
  return sumText([[a, ""], root]);
}

function factor(random: Random, d: bigint, limit: number, isNested: boolean): Factor {
  const [a, b] = [BigInt(random.int(1, limit)), BigInt(nonZero(random, limit))];
  const given: Surd = [a, b];
  if (!isNested) return { text: `(${surdText(random, given, d)})`, value: given, careless: given };
  const isNegative = b < 0n && b * b * d > a * a;
  const text = `\\sqrt{${surdText(random, product([given, given], d), d)}}`;
  return { text, value: isNegative ? [-a, -b] : given, careless: given };
}

// The two parts are asked for because any rewriting of the expression would equal it.
export const radicals = levelled({
  name: "radicals",
  task_type: "math",
  description:
    "Bring a product of square roots to the form a + b√d. Levels add factors, divisors and nested roots.",
  max_level: 40,
  shortcuts: {
    termwise: "multiply like terms only",
    no_divisor: "ignore the divisor",
    wrong_sign: "take a negative root",
  },
  generate(random, level) {
    if (level === 0) {
      const [root, added] = [random.int(2, 12), random.int(1, 15)];
      return numberDraft(`What is \\sqrt{${root * root}} + ${added}?`, root + added, [root, added]);
    }
    const d = BigInt(random.pick(SQUARE_FREE));
    const limit = 4 + Math.floor(level / 2);
    const above = range(2 + Math.floor(level / 3)).map((place) =>
      factor(random, d, limit, level >= NESTED_LEVEL && place % 3 === 1),
    );
    const below = range(Math.ceil((level + 1 - DIVISION_LEVEL) / 12)).map(() =>
      factor(random, d, limit, false),
    );
    const [p, q] = product(
      below.map(({ value }) => value),
      d,
    );
    const parts = (factors: readonly Surd[]): string =>
      product([...factors, [p, -q]], d)
        .map((part) => fraction(part, p * p - q * q * d))
        .join(", ");
    const values = above.map(({ value }) => value);
    const [top, bottom] = [above, below].map((factors) => factors.map(({ text }) => text).join(" "));
    const [expected, careless] = [parts(values), parts(above.map((one) => one.careless))];
    return {
      question: `Write ${bottom ? `\\frac{${top}}{${bottom}}` : top} as a + b\\sqrt{${d}}, with rational a and b. Give a and b in that order, separated by a comma, each a whole number or a fraction in lowest terms.`,
      expected,
      grader: { type: "math", ordered: true },
      key: keyOf([d, ...[...above, ...below].map(({ value }) => value.join())]),
      guesses: {
        termwise: parts([values.reduce(([a, b], [c, e]) => [a * c, b * e])]),
        no_divisor: bottom ? product(values, d).join(", ") : undefined,
        wrong_sign: careless === expected ? undefined : careless,
      },
    };
  },
});
