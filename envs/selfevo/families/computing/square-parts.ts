import { levelled } from "../levelled.js";
import { COPY, numberDraft } from "../number-draft.js";
import { ofSize } from "./sizes.js";

/** A root is the sum of its divisors' totients, so each d adds its totient once for each multiple of d^2. */
function sumOfRoots(low: number, high: number): number {
  const top = Math.floor(Math.sqrt(high));
  const totients = new Int32Array(top + 1);
  const primes: number[] = [];
  let total = high - low + 1;
  for (let d = 2; d <= top; d++) {
    if (totients[d] === 0) {
      totients[d] = d - 1;
      primes.push(d);
    }
    const totient = totients[d] as number;
    total += totient * (Math.floor(high / (d * d)) - Math.floor((low - 1) / (d * d)));
    for (const prime of primes) {
      if (d * prime > top) break;
      const divides = d % prime === 0;
      totients[d * prime] = totient * (divides ? prime : prime - 1);
      if (divides) break;
    }
  }
  return total;
}

export const squareParts = levelled({
  name: "square_parts",
  task_type: "math",
  description:
    "Add up the roots of the largest square divisors in a range. Levels outgrow a loop, and then a sieve.",
  max_level: 30,
  shortcuts: { squares_only: "count only the perfect squares, and 1 for each other number", ...COPY },
  generate(random, level) {
    const high = Number(ofSize(random, 7 + level));
    const low = random.int(2, Math.floor(high / 2));
    const [first, last] = [Math.ceil(Math.sqrt(low)), Math.floor(Math.sqrt(high))];
    return numberDraft(
      `Let r(n) be the largest whole number whose square divides n. What is the sum of r(n) for n from ${low} to ${high}, both included?`,
      sumOfRoots(low, high),
      [low, high],
      { squares_only: high - low + 1 + ((first + last - 2) * (last - first + 1)) / 2 },
    );
  },
});
