import type { Random } from "../../../core/random.js";
import { levelled } from "../levelled.js";
import { COPY, numberDraft } from "../number-draft.js";
import { mod } from "../numbers.js";
import { isPrime, power } from "./modular.js";
import { below, ofSize } from "./sizes.js";

/** x(n) and x(n + 1). */
type Pair = readonly [bigint, bigint];

const SMALL_PRIMES = [2n, 3n, 5n, 7n, 11n, 13n, 17n, 19n, 23n, 29n, 31n, 37n];

function pairAt(n: bigint, factor: bigint, prime: bigint): Pair {
  return power<Pair>([1n, factor], n, [0n, 1n], ([a, b], [c, d]) => [
    mod(a * d + (b - factor * a) * c, prime),
    mod(b * d - a * c, prime),
  ]);
}

/** The prime factors of a number of about `bits` bits that is one more than a prime. Only one can be large. */
function periodFactors(random: Random, bits: number, largestBits: number): bigint[] {
  for (;;) {
    let largest = ofSize(random, largestBits) | 1n;
    while (!isPrime(largest)) largest += 2n;
    for (let tries = 0; tries < bits; tries++) {
      const factors = [2n, largest];
      while (product(factors) >> BigInt(bits) === 0n) factors.push(random.pick(SMALL_PRIMES));
      if (isPrime(product(factors) - 1n)) return factors;
    }
  }
}

function product(factors: readonly bigint[]): bigint {
  return factors.reduce((a, b) => a * b);
}

export const stepCount = levelled({
  name: "step_count",
  task_type: "math",
  description:
    "Find where two terms stand in a modular recurrence. Levels outgrow stepping, giant steps, and then stepping through each factor of the period.",
  max_level: 30,
  shortcuts: { ...COPY },
  generate(random, level) {
    // The period stays under 2^81, where `isPrime` is exact.
    const factors = periodFactors(random, Math.floor(9 + 2.2 * level), 4 + level);
    const period = product(factors);
    const prime = period - 1n;
    const repeatsAfter = (steps: bigint, factor: bigint): boolean =>
      pairAt(steps, factor, prime).join() === "0,1";
    // With no shorter period, each pair stands at one place in it, so the planted place is the first.
    const hasFullPeriod = (factor: bigint): boolean =>
      repeatsAfter(period, factor) && ![...new Set(factors)].some((q) => repeatsAfter(period / q, factor));
    let factor = below(random, prime);
    while (!hasFullPeriod(factor)) factor = below(random, prime);
    const place = 10n + below(random, period - 10n);
    const [term, next] = pairAt(place, factor, prime);
    return numberDraft(
      `A sequence has x(0) = 0, x(1) = 1 and x(n + 2) = (${factor} * x(n + 1) - x(n)) mod ${prime}. It repeats every ${period} terms. What is the least n >= 0 with x(n) = ${term} and x(n + 1) = ${next}?`,
      place,
      [factor, prime, term, next],
    );
  },
});
