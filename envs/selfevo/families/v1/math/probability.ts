import Fraction from "fraction.js";
import type { Family } from "../../../family.js";
import { numberProblem } from "../../number-problem.js";
import { listed } from "../../wording.js";

const COLOURS = ["red", "blue", "green", "white", "black", "yellow"];

/** Ways to choose 0 to n of n draws. */
const CHOICES: Record<number, readonly number[]> = { 2: [1, 2, 1], 3: [1, 3, 3, 1], 4: [1, 4, 6, 4, 1] };

export const probability: Family = {
  name: "probability",
  difficulty: "medium",
  task_type: "math",
  description: "The chance of a draw from a bag of marbles, with or without replacement.",
  generate(random) {
    const colours = random.sample(COLOURS, 3);
    const counts = colours.map(() => random.int(4, 30));
    const total = counts.reduce((sum, count) => sum + count);
    const [draws, replaced, asked] = [random.int(2, 4), random.chance(0.4), random.int(0, 2)];
    /** Ordered ways to draw `length` of `size` marbles. */
    const ways = (size: number, length: number): number =>
      length === 0 ? 1 : size * ways(replaced ? size : size - 1, length - 1);
    const wanted = counts[asked] as number;
    const exactly = (hits: number): number =>
      (CHOICES[draws]?.[hits] as number) * ways(wanted, hits) * ways(total - wanted, draws - hits);

    const hits = random.int(1, draws - 1);
    // Only the last event depends on how the other colours divide.
    const [event, favourable, givens] = random.pick<[string, number, number[]]>([
      [`all are ${colours[asked]}`, exactly(draws), [wanted, total]],
      [`at least one is ${colours[asked]}`, ways(total, draws) - exactly(0), [wanted, total]],
      [
        `exactly ${hits} ${hits > 1 ? "are" : "is"} ${colours[asked]}`,
        exactly(hits),
        [Math.min(wanted, total - wanted), total],
      ],
      ["all have the same colour", counts.reduce((sum, count) => sum + ways(count, draws), 0), counts],
    ]);
    const question =
      `A bag holds ${listed(colours.map((colour, index) => `${counts[index]} ${colour}`))} marbles. ` +
      `${draws} are drawn at random, ${replaced ? "with" : "without"} replacement. ` +
      `What is the probability that ${event}? Give an exact fraction.`;
    return numberProblem(question, new Fraction(favourable, ways(total, draws)).toFraction(), [
      ...givens,
      draws,
    ]);
  },
};
