import { levelled } from "../levelled.js";
import { determinant } from "../math/algebra/determinant.js";
import { COPY, numberDraft } from "../number-draft.js";
import { nonZero, range } from "../numbers.js";
import { letter } from "../wording.js";

const steps = (terms: readonly bigint[]): bigint[] =>
  terms.slice(1).map((term, at) => term - (terms[at] as bigint));

/** Goes on as the polynomial through all the terms does. */
function byDifferences(terms: readonly bigint[], ahead: number): bigint {
  const ends: bigint[] = [];
  for (let row = terms; row.length > 0; row = steps(row)) ends.push(row.at(-1) as bigint);
  for (let step = 0; step < ahead; step++) {
    for (let at = ends.length - 2; at >= 0; at--) ends[at] = (ends[at] as bigint) + (ends[at + 1] as bigint);
  }
  return ends[0] as bigint;
}

export const sequence = levelled({
  name: "sequence",
  task_type: "reasoning",
  description:
    "Recover the hidden constants of a recurrence, and go on with it. Levels add constants and distance.",
  max_level: 40,
  shortcuts: { same_step: "repeat the last step", differences: "extend the table of differences", ...COPY },
  generate(random, level) {
    if (level === 0) {
      const [first, step] = [random.int(1, 30), random.int(1, 5)];
      const shown = range(4).map((place) => first + place * step);
      const question = `The numbers ${shown.join(", ")} go up in equal steps. What is the next number?`;
      return numberDraft(question, first + 4 * step, [first, step]);
    }
    const order = 1 + Math.floor(level / 4);
    const weights = range(order).map(() => BigInt(nonZero(random, 3 + Math.floor(level / 6))));
    const constant = BigInt(nonZero(random, 9 + level));
    const [count, ahead] = [2 * order + 2, 1 + Math.floor(level / 2)];
    const terms = range(order).map(() => BigInt(random.int(1, 20)));
    while (terms.length < count + ahead) {
      terms.push(
        weights.reduce((total, weight, back) => total + weight * (terms.at(-1 - back) as bigint), constant),
      );
    }
    // Otherwise the terms shown would fit other constants too.
    if (determinant(range(order + 1).map((at) => [...terms.slice(at, at + order), 1n])) === 0n)
      return undefined;
    const shown = terms.slice(0, count);
    const rule = [...range(order).map((back) => `${letter(back)} * t(n-${back + 1})`), letter(order)].join(
      " + ",
    );
    const question = `A sequence follows t(n) = ${rule} for all n > ${order}, where the capital letters are fixed whole numbers. From t(1), it starts ${shown.join(", ")}. What is t(${terms.length})?`;
    return numberDraft(question, terms.at(-1) as bigint, [shown.join()], {
      same_step: byDifferences(shown.slice(-2), ahead),
      differences: byDifferences(shown, ahead),
    });
  },
});
