import { levelled } from "../levelled.js";
import { COPY, numberDraft } from "../number-draft.js";
import { range, sum } from "../numbers.js";
import { listed } from "../wording.js";
import { below } from "./sizes.js";

/** The work doubles with each two more. */
const MOST_PARCELS = 34;

/** The sum of each subset, in rising order. Each weight merges the sums without it and with it, from the top. */
function sortedSums(weights: readonly number[]): Float64Array {
  const sums = new Float64Array(2 ** weights.length);
  for (const [done, weight] of weights.entries()) {
    let without = (1 << done) - 1;
    for (let added = without; added >= 0; ) {
      const place = without + added + 1;
      const heavier = (sums[added] as number) + weight;
      if (without >= 0 && (sums[without] as number) > heavier) sums[place] = sums[without--] as number;
      else {
        sums[place] = heavier;
        added--;
      }
    }
  }
  return sums;
}

function subsetsWithin(limit: number, weights: readonly number[]): number {
  const half = weights.length >> 1;
  const [left, right] = [sortedSums(weights.slice(0, half)), sortedSums(weights.slice(half))];
  let [count, fitting] = [0, right.length];
  for (let place = 0; place < left.length; place++) {
    while (fitting > 0 && (left[place] as number) + (right[fitting - 1] as number) > limit) fitting--;
    count += fitting;
  }
  return count;
}

export const subsetCount = levelled({
  name: "subset_count",
  task_type: "math",
  description:
    "Count the sets of parcels within a weight limit. Levels outgrow trying every set, and then a table of weights.",
  max_level: 30,
  shortcuts: { half: "take half of all the sets", ...COPY },
  generate(random, level) {
    // Parcels are added first and digits later, so that a table outlasts trying every set.
    const heaviest = 1n << BigInt(6 + Math.floor(level ** 3 / 800));
    const weights = range(Math.min(10 + level, MOST_PARCELS)).map(() => 1 + Number(below(random, heaviest)));
    const limit = Math.floor(sum(weights) * (0.35 + 0.3 * random.float()));
    return numberDraft(
      `Parcels weigh ${listed(weights)} grams. How many sets of them weigh at most ${limit} grams in all? The empty set counts, and parcels of equal weight are different parcels.`,
      subsetsWithin(limit, weights),
      [...weights, limit],
      { half: 2 ** (weights.length - 1) },
    );
  },
});
