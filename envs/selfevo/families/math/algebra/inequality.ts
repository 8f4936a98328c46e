import type { Random } from "../../../../core/random.js";
import { levelled } from "../../levelled.js";
import { numberDraft } from "../../number-draft.js";
import { keyOf, range } from "../../numbers.js";
import { type Polynomial, polynomialText, times } from "./polynomials.js";

/** The sign does not change at a root that is there twice. */
type Root = { readonly at: number; readonly isBelow: boolean; readonly isDouble: boolean };

const DIVISION_LEVEL = 4;
const DOUBLE_LEVEL = 7;

/** The intervals on which the product is positive, or negative. */
function solution(roots: readonly Root[], wantsPositive: boolean, isStrict: boolean): string {
  const intervals: string[] = [];
  let [end, isPositive] = ["\\infty)", true];
  for (const { at, isBelow, isDouble } of roots.toSorted((a, b) => b.at - a.at)) {
    const isOpen = isStrict || isBelow;
    if (isPositive === wantsPositive) intervals.unshift(`${isOpen ? "(" : "["}${at}, ${end}`);
    end = `${at}${isOpen ? ")" : "]"}`;
    if (!isDouble) isPositive = !isPositive;
  }
  if (isPositive === wantsPositive) intervals.unshift(`(-\\infty, ${end}`);
  return intervals.join(" \\cup ");
}

/** Multiplies the roots' factors out in groups of `degree`, so that the roots have to be found. */
function productText(random: Random, roots: readonly Root[], degree: number): string {
  const all = random.shuffle(roots.flatMap(({ at, isDouble }) => (isDouble ? [at, at] : [at])));
  const groups = range(Math.ceil(all.length / degree)).map((group) =>
    all
      .slice(group * degree, (group + 1) * degree)
      .reduce((made: Polynomial, at) => times(made, [BigInt(-at), 1n]), [1n]),
  );
  return groups
    .map((group) => (groups.length > 1 ? `(${polynomialText(group)})` : polynomialText(group)))
    .join("");
}

export const inequality = levelled({
  name: "inequality",
  task_type: "math",
  description:
    "Solve a rational inequality, as a union of intervals. Levels add roots, and hide them in higher degrees.",
  max_level: 40,
  shortcuts: {
    sent_back: "send the inequality back",
    no_divisor: "ignore the denominator",
    alternate: "change sign at every root",
    wrong_ends: "mistake which ends are included",
  },
  generate(random, level) {
    if (level === 0) {
      const [bound, added] = [random.int(1, 25), random.int(1, 9)];
      const question = `What is the smallest whole number x with x + ${added} > ${bound + added}?`;
      return numberDraft(question, bound + 1, [bound, added]);
    }
    const reach = 9 + 2 * level;
    const [isStrict, wantsPositive] = [random.chance(0.4), random.chance(0.5)];
    // Only a denominator has a double root, so that no lone point is a solution.
    const roots = random
      .sample(range(2 * reach + 1), 1 + Math.floor((level + 1) / 2))
      .map((place, index) => ({
        at: place - reach,
        isBelow: level >= DIVISION_LEVEL && index % 3 === 1,
        isDouble: level >= DOUBLE_LEVEL && index % 9 === 1,
      }));
    const [above, below] = [roots.filter((root) => !root.isBelow), roots.filter((root) => root.isBelow)];
    const degree = level === 1 ? 1 : 2 + Math.floor(level / 8);
    const [top, bottom] = [productText(random, above, degree), productText(random, below, degree)];
    const sign = isStrict ? (wantsPositive ? ">" : "<") : wantsPositive ? "\\ge" : "\\le";
    const text = `${bottom ? `\\frac{${top}}{${bottom}}` : top} ${sign} 0`;
    const single = roots.map((root) => ({ ...root, isDouble: false }));
    return {
      question: `For which real x is ${text}? Give an interval, or a union of intervals.`,
      expected: solution(roots, wantsPositive, isStrict),
      grader: { type: "math" },
      // Once the roots are found, only a few forms are left to try.
      single_submission: true,
      key: keyOf(roots.map(({ at }) => at)),
      guesses: {
        sent_back: text,
        no_divisor: bottom ? solution(above, wantsPositive, isStrict) : undefined,
        alternate: level >= DOUBLE_LEVEL ? solution(single, wantsPositive, isStrict) : undefined,
        wrong_ends: solution(roots, wantsPositive, !isStrict),
      },
    };
  },
});
