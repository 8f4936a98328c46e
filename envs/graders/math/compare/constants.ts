// Antiderivatives, which differ by a constant.

import type { Value } from "../evaluate/arithmetic.js";
import type { Answer } from "../parse/answer.js";
import { isScalar, partsOf, type Tree, termsOf, tree, variablesOf } from "../tree.js";
import type { Comparison } from "./values.js";

const CONSTANT = /^[CcKk](?:_\d)?$/;

/** Whether the candidate is the expected function with a constant of integration added. */
export function differsByConstant(expected: Answer, candidate: Answer, comparison: Comparison): boolean {
  const [key, given] = [expected, candidate].map(({ items }) =>
    items.length === 1 ? items[0]?.value : undefined,
  );
  if (!key || !given || !isScalar(key) || !isScalar(given)) return false;
  const wanted = withoutConstant(key, new Set()) ?? key;
  const own = withoutConstant(given, variablesOf(wanted));
  if (!own || variablesOf(wanted).size === 0) return false;
  return comparison.sampler.holds([wanted], [own], (samples, math) => {
    const gaps = samples.map((at) => math.subtract(at.expected[0] as Value, at.candidate[0] as Value));
    return gaps.every((gap) => math.equal(gap, gaps[0] as Value));
  });
}

/** A sum less its term such as `C`, which stands nowhere else in it. */
function withoutConstant(sum: Tree, taken: ReadonlySet<string>): Tree | undefined {
  const isFree = ({ op, text }: Tree): boolean =>
    op === "name" &&
    CONSTANT.test(text) &&
    !taken.has(text) &&
    partsOf(sum).filter((part) => part.text === text).length === 1;
  const terms = termsOf(sum);
  const constant = terms.findLast(isFree);
  return constant && terms.length > 1
    ? tree(
        "add",
        terms.filter((term) => term !== constant),
      )
    : undefined;
}
