import { levelled } from "../levelled.js";
import { readRows, unreadable, wrong } from "../list-answer.js";
import { keyOf, range, withDigits } from "../numbers.js";

/** As text, since the numbers outgrow a double. */
type Sum = { numbers: string[]; target: string };

function total(numbers: readonly (bigint | string)[]): bigint {
  return numbers.reduce<bigint>((sum, number) => sum + BigInt(number), 0n);
}

/** Takes each number in turn if it still fits. */
function fill(numbers: readonly bigint[], target: bigint): string {
  const taken: bigint[] = [];
  let left = target;
  for (const number of numbers) {
    if (number > left) continue;
    taken.push(number);
    left -= number;
  }
  return taken.join(", ");
}

export const subsetSum = levelled({
  name: "subset_sum",
  task_type: "math",
  description: "Pick numbers from a list that add up to a target exactly.",
  max_level: 30,
  shortcuts: {
    largest_first: "take the largest number that still fits",
    as_listed: "take each listed number that still fits",
  },
  check(answer, { hidden }) {
    const { numbers, target } = hidden as Sum;
    const chosen = readRows(answer.replaceAll("+", ",")).flat();
    if (chosen.length === 0 || !chosen.every((word) => /^\d+$/.test(word))) {
      return unreadable("numbers from the list, separated by commas");
    }
    if (new Set(chosen).size < chosen.length || !chosen.every((word) => numbers.includes(word))) {
      return wrong("A number is not in the list, or is used twice.");
    }
    return total(chosen) === BigInt(target) || wrong("The numbers do not add up to the target.");
  },
  generate(random, level) {
    const count = level === 0 ? 3 : 4 + 2 * level;
    // With about as many possible sums as subsets there are few solutions, and no known method is quick.
    const digits = level === 0 ? 1 : Math.max(2, Math.round(0.3 * count));
    const numbers = range(count).map(() => withDigits(random, digits));
    const chosen = random.sample(numbers, level === 0 ? 2 : count / 2 + random.int(-1, 1));
    const target = total(chosen);
    if (new Set(numbers).size < count || numbers.includes(target)) return undefined;
    const falling = numbers.toSorted((a, b) => Number(b - a));
    return {
      question:
        `Choose some of these numbers, each at most once, that add up to exactly ${target}: ${numbers.join(", ")}. ` +
        "Answer with the chosen numbers as they are written here, separated by commas.",
      expected: chosen.join(", "),
      hidden: { numbers: numbers.map(String), target: String(target) },
      key: [keyOf(numbers), String(target)],
      guesses: level === 0 ? {} : { largest_first: fill(falling, target), as_listed: fill(numbers, target) },
    };
  },
});
