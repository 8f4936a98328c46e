import { levelled } from "../levelled.js";
import { EXACTLY, numberDraft } from "../number-draft.js";
import { fraction } from "../numbers.js";

/** Each draw adds `added` balls, of which `afterRed` or `afterBlue` are red. */
type Bag = { red: number; blue: number; added: number; afterRed: number; afterBlue: number };

const CONDITION_LEVEL = 8;

/** Weights of the runs of draws, by their count of reds: of all runs, and of those that end in red. */
function runs(bag: Bag, draws: number): { all: bigint[]; endInRed: bigint[] } {
  let [all, endInRed] = [[1n], [0n]];
  for (let drawn = 0; drawn < draws; drawn++) {
    const redAt = (reds: number): number => bag.red + reds * bag.afterRed + (drawn - reds) * bag.afterBlue;
    const total = bag.red + bag.blue + drawn * bag.added;
    const before = all;
    endInRed = [0n, ...before.map((weight, reds) => weight * BigInt(redAt(reds)))];
    all = endInRed.map((weight, reds) => weight + (before[reds] ?? 0n) * BigInt(total - redAt(reds)));
  }
  return { all, endInRed };
}

function share(weights: readonly bigint[], reds: number): string {
  return fraction(
    weights[reds] as bigint,
    weights.reduce((a, b) => a + b),
  );
}

export const probability = levelled({
  name: "probability",
  task_type: "math",
  description: "Draw from a bag that each draw changes. Levels add draws, and then a condition.",
  max_level: 40,
  retries_from: 3,
  shortcuts: {
    fixed_bag: "treat the bag as unchanging",
    no_condition: "ignore what is known of the last draw",
  },
  generate(random, level) {
    const [red, blue] = [random.int(1, 12), random.int(1, 12)];
    const start = `A bag has ${red} red and ${blue} blue balls.`;
    if (level === 0) {
      if (red === blue) return undefined;
      const question = `${start} What is the probability of drawing a red ball? Give a fraction in lowest terms.`;
      return numberDraft(question, fraction(BigInt(red), BigInt(red + blue)), [red, blue]);
    }
    const added = random.int(1, 2 + Math.floor(level / 3));
    const bag = { red, blue, added, afterRed: random.int(0, added), afterBlue: random.int(0, added) };
    if (bag.afterRed === bag.afterBlue) return undefined;
    const draws = 1 + Math.ceil(level / 2);
    const reds = random.int(Math.ceil(draws / 3), Math.ceil((2 * draws) / 3));
    const isConditional = level >= CONDITION_LEVEL;
    const chance = (drawnFrom: Bag): string =>
      share(runs(drawnFrom, draws)[isConditional ? "endInRed" : "all"], reds);
    const rule = (colour: string, more: number): string =>
      `After a ${colour} ball, ${more} red and ${added - more} blue are added.`;
    const question = [
      `${start} A ball is drawn at random and put back, ${draws} times.`,
      rule("red", bag.afterRed),
      rule("blue", bag.afterBlue),
      `${isConditional ? "Given that the last ball drawn is red, what" : "What"} is the probability that red is drawn in exactly ${reds} of the draws? ${EXACTLY}`,
    ].join(" ");
    return numberDraft(question, chance(bag), [...Object.values(bag), draws, reds], {
      fixed_bag: chance({ red, blue, added: 0, afterRed: 0, afterBlue: 0 }),
      no_condition: isConditional ? share(runs(bag, draws).all, reds) : undefined,
    });
  },
});
