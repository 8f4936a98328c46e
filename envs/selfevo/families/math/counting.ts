import { levelled } from "../levelled.js";
import { COPY, numberDraft } from "../number-draft.js";
import { range, sum } from "../numbers.js";
import { people } from "../people.js";

/** Someone gets a multiple of `step` from `least` to `most`. */
type Share = { readonly least: number; readonly most: number; readonly step: number };

const MULTIPLE_LEVEL = 5;

function ways(shares: readonly Share[], total: number): bigint {
  let counts = range(total + 1).map((given): bigint => (given === 0 ? 1n : 0n));
  for (const { least, most, step } of shares) {
    // Running totals at intervals of `step` turn each sum over a share into one difference.
    const running = [...counts];
    for (let given = step; given <= total; given++) {
      running[given] = (running[given] as bigint) + (running[given - step] as bigint);
    }
    const [first, past] = [Math.ceil(least / step) * step, (Math.floor(most / step) + 1) * step];
    const upTo = (given: number): bigint => (given < 0 ? 0n : (running[given] as bigint));
    counts = counts.map((_, given) => upTo(given - first) - upTo(given - past));
  }
  return counts[total] as bigint;
}

export const counting = levelled({
  name: "counting",
  task_type: "math",
  description: "Count the ways to share out sweets within limits. Levels add people and conditions.",
  max_level: 40,
  retries_from: 7,
  shortcuts: { no_most: "ignore the upper limits", no_multiples: "ignore the multiples", ...COPY },
  generate(random, level) {
    if (level === 0) {
      const [hats, coats] = [random.int(2, 12), random.int(2, 9)];
      const question = `There are ${hats} hats and ${coats} coats. In how many ways can you pick one hat and one coat?`;
      return numberDraft(question, hats * coats, [hats, coats]);
    }
    const names = people(random, 2 + Math.floor((level + 1) / 3));
    const shares = names.map((_, index): Share => {
      const least = random.int(0, 9);
      const step = level >= MULTIPLE_LEVEL && index % 3 === 1 ? random.int(2, 5) : 1;
      return { least, most: least + random.int(5, names.length === 2 ? 60 : 12 + level), step };
    });
    const [low, high] = [sum(shares.map(({ least }) => least)), sum(shares.map(({ most }) => most))];
    const total = low + Math.round(((high - low) * random.int(35, 65)) / 100);
    const rules = shares.map(
      ({ least, most, step }, index) =>
        `${names[index]} gets from ${least} to ${most}${step > 1 ? `, and a multiple of ${step}` : ""}.`,
    );
    const question = `${total} identical sweets are all shared out among these people, with both limits allowed.\n${rules.join("\n")}\nIn how many ways can that be done?`;
    const eased = (change: Partial<Share>): bigint =>
      ways(
        shares.map((share) => ({ ...share, ...change })),
        total,
      );
    return numberDraft(question, ways(shares, total), question.match(/\d+/g) as string[], {
      no_most: eased({ most: total }),
      no_multiples: level >= MULTIPLE_LEVEL ? eased({ step: 1 }) : undefined,
    });
  },
});
