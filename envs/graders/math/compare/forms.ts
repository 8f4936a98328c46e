// The forms that a question can ask for. Each binds a candidate only as far as the expected answer has it.

import { asksForNotation, type Writing } from "../schema.js";
import { arg, factorsOf, holds, spelling, type Tree, termsOf } from "../tree.js";
import { isPlain, isWhole, unsigned } from "./finished.js";
import { factorCount, hasBrackets, hasCommonDivisor, isPolynomial } from "./polynomials.js";

/** How much a value has left to do for a form. Less is better. */
type Left = (value: Tree) => number;

/** The notations that each way to write a plain number belongs to. */
const NOTATIONS: Partial<Record<Tree["op"], readonly Writing[]>> = {
  number: ["decimal", "percent"],
  repeating: ["decimal"],
  divide: ["fraction"],
  mixed: ["mixed_number"],
  percent: ["percent"],
};
/** A factor, as `factorsOf` spells it, that is part of a term's coefficient. */
const COEFFICIENT = /^(?:-|[\d.]+|over\([\d.]+\))$/;

/** Any other formula is furthest from a form of polynomials, and so binds no candidate when it is expected. */
function ofPolynomial(left: Left): Left {
  return (value) => (isPolynomial(value) ? left(value) : Infinity);
}

const factors = ofPolynomial((value) => -factorCount(value));
const likeTerms: Left = (value) => Number(holds(value, hasLikeTerms));

const FORMS: Partial<Record<Writing, readonly Left[]>> = {
  expanded: [ofPolynomial((value) => Number(hasBrackets(value)))],
  factored: [factors],
  fully_factored: [factors, ofPolynomial((value) => Number(hasCommonDivisor(value)))],
  rationalized: [(value) => Number(holds(value, hasRootBelow))],
};

/** Whether the candidate is further than the expected answer from a form that the task asks for. */
export function missesForm(wanted: Tree, given: Tree, asked: readonly Writing[] = []): boolean {
  if (isPlain(wanted, false)) return missesNotation(wanted, given, asked);
  return [likeTerms, ...asked.flatMap((form) => FORMS[form] ?? [])].some(
    (left) => left(given) > left(wanted),
  );
}

function missesNotation(wanted: Tree, given: Tree, asked: readonly Writing[]): boolean {
  const [own, { op }] = [unsigned(wanted).op, unsigned(given)];
  // A percent sign may be left out, so a percentage can come in any notation.
  if (!asksForNotation(asked) || own === "percent") return false;
  return op !== own && !NOTATIONS[op]?.some((notation) => asked.includes(notation));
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
