import { levelled } from "../levelled.js";
import { COPY, numberDraft } from "../number-draft.js";
import { gcd } from "../numbers.js";
import { below, ofSize } from "./sizes.js";

const WEIGHTED_FROM = 23;

/** The sums of q, of k * q and of q^2. */
type Sums = readonly [plain: bigint, weighted: bigint, squared: bigint];

const sumTo = (n: bigint): bigint => (n * (n + 1n)) / 2n;
const squaresTo = (n: bigint): bigint => (sumTo(n) * (2n * n + 1n)) / 3n;

/** For q = floor((a * k + b) / m) and k from 0 to n. It swaps the axes as Euclid's algorithm swaps a and m. */
function quotientSums(a: bigint, b: bigint, m: bigint, n: bigint): Sums {
  if (a >= m || b >= m) {
    const [slope, lift] = [a / m, b / m];
    const [plain, weighted, squared] = quotientSums(a % m, b % m, m, n);
    const lineSquared = slope * slope * squaresTo(n) + 2n * slope * lift * sumTo(n) + lift * lift * (n + 1n);
    return [
      plain + slope * sumTo(n) + lift * (n + 1n),
      weighted + slope * squaresTo(n) + lift * sumTo(n),
      squared + 2n * (slope * weighted + lift * plain) + lineSquared,
    ];
  }
  const top = (a * n + b) / m;
  if (top === 0n) return [0n, 0n, 0n];
  const [plain, weighted, squared] = quotientSums(m, m - b - 1n, a, top - 1n);
  return [n * top - plain, top * sumTo(n) - (squared + plain) / 2n, n * top * top - 2n * weighted - plain];
}

export const remainderSum = levelled({
  name: "remainder_sum",
  task_type: "math",
  description:
    "Add up the remainders of an arithmetic sequence. Levels outgrow a loop, then one period, and then add weights.",
  max_level: 30,
  shortcuts: { average: "take each remainder to be the average one", ...COPY },
  generate(random, level) {
    const [n, m] = [ofSize(random, 5 + 2.5 * level), ofSize(random, 6 + 1.2 * level)];
    const [a, b] = [2n + below(random, m - 3n), 1n + below(random, m - 1n)];
    // A common factor would shorten the period.
    if (gcd(a, m) > 1n) return undefined;
    const [plain, weighted] = quotientSums(a, b, m, n);
    const isWeighted = level >= WEIGHTED_FROM;
    return numberDraft(
      `Let r(k) be the remainder when ${a}k + ${b} is divided by ${m}. What is the sum of ${isWeighted ? "k * " : ""}r(k) for k from 1 to ${n}?`,
      isWeighted ? a * squaresTo(n) + b * sumTo(n) - m * weighted : a * sumTo(n) + b * n - m * plain,
      [a, b, m, n],
      { average: ((isWeighted ? sumTo(n) : n) * (m - 1n)) / 2n },
    );
  },
});
