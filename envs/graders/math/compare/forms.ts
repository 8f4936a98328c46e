// The forms that a question can ask for. Each binds a candidate only as far as the expected answer has it.

import { arg, factorsOf, holds, spelling, type Tree, termsOf } from "../tree.js";
import { ASKS_FOR_FORM, isPlain, isWhole, unsigned } from "./finished.js";
import { factorCount, hasBrackets, hasCommonDivisor, isPolynomial } from "./polynomials.js";

/** How much a value has left to do for a form. Less is better. */
type Left = (value: Tree) => number;

/** What a question calls each way to write a plain number. */
const NOTATIONS: Partial<Record<Tree["op"], RegExp>> = {
  number: /decimal|percent/i,
  repeating: /decimal/i,
  divide: /fraction/i,
  mixed: /mixed/i,
  percent: /percent/i,
};
/** A factor, as `factorsOf` spells it, that is part of a term's coefficient. */
const COEFFICIENT = /^(?:-|[\d.]+|over\([\d.]+\))$/;

/** Where the task is to simplify, factoring is only a way to it. */
const FACTORED = /\bfactored\b|^(?!.*\bsimplif).*\bfactor(?!ial| of\b)/is;

/** Any other formula is furthest from a form of polynomials, and so binds no candidate when it is expected. */
function ofPolynomial(left: Left): Left {
  return (value) => (isPolynomial(value) ? left(value) : Infinity);
}

/** A question asks for a form when it matches all of `asked`. */
const FORMS: readonly { readonly asked: readonly RegExp[]; readonly left: Left }[] = [
  { asked: [], left: (value) => Number(holds(value, hasLikeTerms)) },
  { asked: [/\bexpan[ds]|\bmultiply out/i], left: ofPolynomial((value) => Number(hasBrackets(value))) },
  { asked: [FACTORED], left: ofPolynomial((value) => -factorCount(value)) },
  {
    asked: [FACTORED, /\b(?:completely|fully)\b/i],
    left: ofPolynomial((value) => Number(hasCommonDivisor(value))),
  },
  { asked: [/\brationali[sz]/i], left: (value) => Number(holds(value, hasRootBelow)) },
];

/** Whether the candidate is further than the expected answer from a form that the question asks for. */
export function missesForm(wanted: Tree, given: Tree, question: string): boolean {
  if (isPlain(wanted, false)) return missesNotation(wanted, given, question);
  return FORMS.some(
    ({ asked, left }) => asked.every((words) => words.test(question)) && left(given) > left(wanted),
  );
}

function missesNotation(wanted: Tree, given: Tree, question: string): boolean {
  const [own, { op }] = [unsigned(wanted).op, unsigned(given)];
  const asked = question.search(ASKS_FOR_FORM);
  // A percent sign may be left out, so a percentage can come in any notation.
  if (asked < 0 || own === "percent") return false;
  return op !== own && !NOTATIONS[op]?.test(question.slice(asked));
}

/** Whether two terms of a sum differ only in their coefficients, as those of `3x + 5x` and `3 + 5` do. */
function hasLikeTerms(node: Tree): boolean {
  if (node.op !== "add") return false;
  const kinds = termsOf(node).map((term) =>
    factorsOf(term)
      .filter((factor) => !COEFFICIENT.test(factor))
      .sort()
      .join(),
  );
  return new Set(kinds).size < kinds.length;
}

function hasRootBelow(node: Tree): boolean {
  if (node.op === "divide") return holds(arg(node, 1), isRoot);
  if (isInverse(node)) return holds(node, isRoot);
  const isFraction = (part: Tree): boolean => part.op === "divide" || isInverse(part) || /\./.test(part.text);
  return isRoot(node) && holds(arg(node), isFraction);
}

function isInverse(node: Tree): boolean {
  return node.op === "power" && spelling(arg(node, 1)).startsWith("-");
}

function isRoot(node: Tree): boolean {
  if (node.op === "power") return isPlain(arg(node, 1), false) && !isWhole(unsigned(arg(node, 1)));
  return node.op === "function" && node.text === "root";
}
