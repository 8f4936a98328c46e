import type { Random } from "../../../../core/random.js";
import type { Family } from "../../../family.js";
import { numberProblem } from "../../number-problem.js";

const SHOWN = 6;

/** Gives the term at `index` from the two before it. */
type Rule = (last: number, beforeLast: number, index: number) => number;

const RULES: readonly ((random: Random) => Rule)[] = [
  (random) => {
    const step = random.int(2, 40);
    return (last) => last + step;
  },
  (random) => {
    const [factor, offset] = [random.int(2, 3), random.int(0, 9)];
    return (last) => last * factor + offset;
  },
  (random) => {
    const [step, growth] = [random.int(0, 12), random.int(1, 6)];
    return (last, _, index) => last + step + growth * index;
  },
  (random) => {
    const [odd, even] = [random.int(10, 30), random.int(-9, 9)];
    return (last, _, index) => last + (index % 2 === 1 ? odd : even);
  },
  (random) => {
    const second = random.int(1, 60);
    return (last, beforeLast, index) => (index === 1 ? second : last + beforeLast);
  },
];

export const sequence: Family = {
  name: "sequence",
  difficulty: "easy",
  task_type: "reasoning",
  description: "Find the rule of a number sequence: steady, multiplying, growing, alternating or summing.",
  generate(random) {
    const rule = random.pick(RULES)(random);
    const terms = [random.int(1, 99)];
    while (terms.length <= SHOWN) terms.push(rule(terms.at(-1) ?? 0, terms.at(-2) ?? 0, terms.length));
    const hidden = random.chance(0.5) ? SHOWN : random.int(3, SHOWN - 1);
    const written = terms.map((term, index) => (index === hidden ? "_" : term)).join(", ");
    return numberProblem(
      `Which number fills the gap in the sequence ${written}?`,
      terms[hidden] as number,
      terms,
    );
  },
};
