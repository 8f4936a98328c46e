import { levelled } from "../levelled.js";
import { COPY, numberDraft } from "../number-draft.js";
import { range } from "../numbers.js";

function totient(value: number): number {
  let [rest, count] = [value, value];
  for (let prime = 2; prime * prime <= rest; prime++) {
    if (rest % prime === 0) count -= count / prime;
    while (rest % prime === 0) rest /= prime;
  }
  return rest > 1 ? count - count / rest : count;
}

function power(base: number, exponent: number, modulus: number): number {
  const divisor = BigInt(modulus);
  let result = 1n;
  for (const bit of exponent.toString(2))
    result = (result * result * BigInt(bit === "1" ? base : 1)) % divisor;
  return Number(result);
}

/** Above every exponent of a prime in a modulus, so that Euler's theorem holds for a base that shares factors. */
const LARGE = 64;

function tower([base, ...above]: readonly number[], modulus: number): number {
  const size = above.reduceRight((exponent, next) => next ** exponent, 1);
  if (size < LARGE) return power(base as number, Math.round(size), modulus);
  const period = totient(modulus);
  return power(base as number, tower(above, period) + period * LARGE, modulus);
}

export const powerTower = levelled({
  name: "power_tower",
  task_type: "math",
  description: "Find the remainder of a tower of powers. Levels add height, and digits to the divisor.",
  max_level: 40,
  retries_from: 6,
  shortcuts: {
    from_below: "work the tower from the bottom up",
    same_divisor: "reduce the exponent by the divisor itself",
    ...COPY,
  },
  generate(random, level) {
    const least = Math.round(12 * 10 ** (level / 6));
    const modulus = random.int(least, 5 * least);
    const floors =
      level === 0
        ? [random.int(5, 20), 2]
        : range(2 + Math.floor(level / 8)).map(() => random.int(2, 6 + level * level));
    const [base, ...above] = floors as [number, ...number[]];
    const answer = tower(floors, modulus);
    // Squares are the commonest remainders, which a blind guess would find.
    if (Number.isInteger(Math.sqrt(answer))) return undefined;
    const text = floors
      .map(String)
      .reduceRight((top, next) => `${next}^${top.includes("^") ? `(${top})` : top}`);
    const isTall = above.length > 1;
    return numberDraft(
      `What is the remainder when ${text} is divided by ${modulus}?`,
      answer,
      [...floors, modulus],
      {
        from_below: isTall ? above.reduce((value, next) => power(value, next, modulus), base) : undefined,
        same_divisor: isTall ? power(base, tower(above, modulus), modulus) : undefined,
      },
    );
  },
});
