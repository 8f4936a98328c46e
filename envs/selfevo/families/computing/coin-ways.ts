import { levelled } from "../levelled.js";
import { COPY, numberDraft } from "../number-draft.js";
import { range, sum } from "../numbers.js";
import { listed } from "../wording.js";
import { PRIME } from "./modular.js";
import { ofSize } from "./sizes.js";

/** Chooses the coins' counts one binary digit at a time. `ways[c]` counts the choices so far that carry c. */
function waysToPay(amount: bigint, coins: readonly number[]): number {
  const total = sum(coins);
  const ways = new Float64Array(2 * total + 2);
  ways[0] = 1;
  for (let rest = amount; rest > 0n; rest >>= 1n) {
    for (const coin of coins) {
      for (let c = 2 * total; c >= coin; c--) ways[c] = (ways[c] as number) + (ways[c - coin] as number);
    }
    const digit = Number(rest & 1n);
    for (let c = 0; c <= total; c++) ways[c] = (ways[2 * c + digit] as number) % PRIME;
    ways.fill(0, total + 1);
  }
  return ways[0];
}

/** The leading term of the count, as the amount grows. */
function volume(amount: bigint, coins: readonly number[]): bigint {
  const divisor = coins.reduce((product, coin, place) => product * BigInt(coin * Math.max(place, 1)), 1n);
  return amount ** BigInt(coins.length - 1) / divisor;
}

export const coinWays = levelled({
  name: "coin_ways",
  task_type: "math",
  description:
    "Count the ways to pay an amount with given coins. Levels outgrow listing them, and then a table of amounts.",
  max_level: 30,
  shortcuts: { estimate: "estimate the count by a volume", ...COPY },
  generate(random, level) {
    const values = range(10 + 6 * level).map((index) => index + 2);
    const coins = random.sample(values, 4 + Math.floor(level / 3)).sort((a, b) => a - b);
    const amount = ofSize(random, 7 + 1.5 * level);
    const answer = waysToPay(amount, coins);
    if (answer === 0) return undefined;
    return numberDraft(
      `In how many ways can ${amount} cents be paid with any number of coins of ${listed(coins)} cents? The order of the coins does not matter. Give the count modulo ${PRIME}.`,
      answer,
      [amount, ...coins],
      { estimate: volume(amount, coins) % BigInt(PRIME) },
    );
  },
});
