// The forms that a question can ask for. Each binds a candidate only as far as the expected answer has it.

import { arg, factorsOf, holds, isVariable, spelling, type Tree, termsOf } from "../tree.js";
import { ASKS_FOR_FORM, isPlain, isWhole, unsigned } from "./finished.js";

type Factor = { readonly base: Tree; readonly times: number };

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

/** How a question asks for a form, and how much a value has left to do for it. Less is better. */
const FORMS: readonly { readonly asked?: RegExp; readonly left: (value: Tree) => number }[] = [
  { left: (value) => Number(holds(value, hasLikeTerms)) },
  { asked: /\bexpand|\bmultiply out/i, left: (value) => Number(hasBrackets(value)) },
  { asked: /\bfactor(?!ial| of\b)/i, left: (value) => -factorCount(value) },
  { asked: /\brationali[sz]/i, left: (value) => Number(holds(value, hasRootBelow)) },
];

/** Whether the candidate is further than the expected answer from a form that the question asks for. */
export function missesForm(wanted: Tree, given: Tree, question: string): boolean {
  if (isPlain(wanted, false)) return missesNotation(wanted, given, question);
  return FORMS.some(({ asked, left }) => (asked?.test(question) ?? true) && left(given) > left(wanted));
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

/** Whether a sum is still to be multiplied out. One that is only divided is not. */
function hasBrackets(node: Tree): boolean {
  const isSum = (part: Tree): boolean => unsigned(part.op === "divide" ? arg(part) : part).op === "add";
  switch (node.op) {
    case "add":
      return node.args.some(hasBrackets);
    case "divide":
      return hasBrackets(arg(node));
    case "multiply":
    case "negate":
      return node.args.some((part) => isSum(part) || hasBrackets(part));
    case "power":
      return isSum(arg(node)) || hasBrackets(arg(node));
    default:
      return false;
  }
}

/** Of a formula, its factors that hold a letter. Of a number, its factors, if all are whole. */
function factorCount(value: Tree): number {
  if (unsigned(value).op === "add") return 0;
  const factors = factorsIn(value, 1);
  const count = (counted: readonly Factor[]): number => counted.reduce((sum, { times }) => sum + times, 0);
  if (holds(value, isVariable)) return count(factors.filter(({ base }) => holds(base, isVariable)));
  const areWhole = factors.every(({ base, times }) => isWhole(base) && times >= 0);
  return areWhole ? count(factors.filter(({ base }) => base.text !== "1")) : 0;
}

/** A divisor counts against a product, so that `x/x` adds nothing. */
function factorsIn(node: Tree, times: number): Factor[] {
  if (node.op === "multiply" || node.op === "negate")
    return node.args.flatMap((part) => factorsIn(part, times));
  if (node.op === "divide") return [...factorsIn(arg(node), times), ...factorsIn(arg(node, 1), -times)];
  if (node.op === "power" && isWhole(unsigned(arg(node, 1))))
    return factorsIn(arg(node), times * Number(spelling(arg(node, 1))));
  return [{ base: node, times }];
}

function hasRootBelow(node: Tree): boolean {
  if (node.op === "divide") return holds(arg(node, 1), isRoot);
  if (node.op === "power" && arg(node, 1).op === "negate") return holds(node, isRoot);
  return isRoot(node) && holds(arg(node), ({ op }) => op === "divide");
}

function isRoot(node: Tree): boolean {
  if (node.op === "power") return isPlain(arg(node, 1), false) && !isWhole(unsigned(arg(node, 1)));
  return node.op === "function" && node.text === "root";
}
