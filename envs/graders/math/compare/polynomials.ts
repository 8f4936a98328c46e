// How far a polynomial is multiplied out, and how far it is factored.

import { gcd } from "../evaluate/arithmetic.js";
import { arg, factorsOf, holds, isVariable, type Tree, termsOf, variablesOf } from "../tree.js";
import { isWhole, unsigned } from "./finished.js";

type Factor = { readonly base: Tree; readonly times: number };

/** Its coefficients may be any numbers. */
export function isPolynomial(node: Tree): boolean {
  if (!holds(node, isVariable)) return true;
  if (node.op === "divide") return isPolynomial(arg(node)) && !holds(arg(node, 1), isVariable);
  if (node.op === "power") return isPolynomial(arg(node)) && isWhole(arg(node, 1));
  return ["name", "add", "negate", "multiply"].includes(node.op) && node.args.every(isPolynomial);
}

/** Whether a sum is still to be multiplied. One that is only divided is not, nor the `a+b` of `x² + (a+b)x`. */
export function hasBrackets(value: Tree): boolean {
  const terms = termsOf(value.op === "divide" ? arg(value) : value);
  return terms.some((term) => {
    const factors = factorsIn(term, 1);
    const [sum, second] = factors.filter(({ base }) => base.op === "add");
    if (!sum) return false;
    if (second || sum.times > 1 || hasBrackets(sum.base)) return true;
    const [inside, outside] = [
      variablesOf(sum.base),
      variablesOf(...factors.flatMap((each) => (each === sum ? [] : each.base))),
    ];
    const isCoefficient =
      terms.length > 1 && outside.size > 0 && [...inside].every((name) => !outside.has(name));
    return !isCoefficient && !(term.op === "divide" && arg(term) === sum.base);
  });
}

/** Of a formula, its factors that hold a letter. Of a number, its factors, if all are whole. */
export function factorCount(value: Tree): number {
  if (unsigned(value).op === "add") return 0;
  const factors = factorsIn(value, 1);
  const count = (counted: readonly Factor[]): number => counted.reduce((sum, { times }) => sum + times, 0);
  if (holds(value, isVariable)) return count(factors.filter(({ base }) => holds(base, isVariable)));
  const areWhole = factors.every(({ base }) => isWhole(base));
  return areWhole ? count(factors.filter(({ base }) => base.text !== "1")) : 0;
}

/** Whether a whole number can still be taken out of a bracket. */
export function hasCommonDivisor(value: Tree): boolean {
  const coefficientOf = (term: Tree): bigint =>
    factorsOf(term).reduce((product, factor) => product * (/^\d+$/.test(factor) ? BigInt(factor) : 1n), 1n);
  return factorsIn(value, 1).some(
    ({ base }) => base.op === "add" && termsOf(base).map(coefficientOf).reduce(gcd) > 1n,
  );
}

/** A divisor stands as one over it. */
function factorsIn(node: Tree, times: number): Factor[] {
  if (node.op === "multiply" || node.op === "negate")
    return node.args.flatMap((part) => factorsIn(part, times));
  if (node.op === "divide")
    return [...factorsIn(arg(node), times), { base: { ...node, args: node.args.slice(1) }, times }];
  if (node.op === "power" && isWhole(arg(node, 1)))
    return factorsIn(arg(node), times * Number(arg(node, 1).text));
  return [{ base: node, times }];
}
