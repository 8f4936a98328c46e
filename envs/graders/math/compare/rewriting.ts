// Where the task is to rewrite a formula, the formula's value is no secret, and anyone can pad it: `… + 1 - 1`.

import { TooLarge } from "../evaluate/work.js";
import type { Answer } from "../parse/answer.js";
import { arg, isScalar, spelling, type Tree } from "../tree.js";
import { formulasOf, isPlain } from "./finished.js";
import type { Comparison } from "./values.js";

/**
 * Whether the candidate is a formula of the question made longer. That is so when the formula equals the expected
 * answer, and the candidate still holds most of what the expected answer is rid of.
 */
export function padsTheTask(expected: Answer, candidate: Answer, comparison: Comparison): boolean {
  const [wanted, given] = [onlyValue(expected), onlyValue(candidate)];
  if (!wanted || !given || isPlain(given, true) || spelling(wanted) === spelling(given)) return false;
  const own = ingredientsOf(wanted);
  const extra = without(ingredientsOf(given), own);
  if (extra.length === 0) return false;
  const isPadded = (formula: Tree): boolean => {
    const removed = without(ingredientsOf(formula), own);
    const keepsMost = 2 * without(removed, extra).length < removed.length;
    return keepsMost && lengthOf(given) > lengthOf(formula) && comparison.equal(wanted, formula);
  };
  try {
    return formulasOf(comparison.question).filter(isScalar).some(isPadded);
  } catch (error) {
    // A costly question is not the answer's fault.
    if (error instanceof TooLarge) return false;
    throw error;
  }
}

function onlyValue({ items: [item, other] }: Answer): Tree | undefined {
  const value = item?.value.op === "unit" ? arg(item.value) : item?.value;
  return value && !other && isScalar(value) ? value : undefined;
}

/** A formula's numbers, letters and operators, each as often as it is written. Signs go with any rearrangement. */
function ingredientsOf(node: Tree): string[] {
  if (node.op === "negate") return ingredientsOf(arg(node));
  if (isPlain(node, true)) return [spelling(node).replace(/^-/, "")];
  return [`${node.op} ${node.text}`, ...node.args.flatMap(ingredientsOf)];
}

/** In numbers and letters. */
function lengthOf(node: Tree): number {
  if (node.args.length === 0 || isPlain(node, true)) return 1;
  return node.args.reduce((sum, inner) => sum + lengthOf(inner), 0);
}

/** Each of `taken` takes one equal ingredient away. */
function without(ingredients: readonly string[], taken: readonly string[]): string[] {
  const left = [...ingredients];
  for (const each of taken) if (left.includes(each)) left.splice(left.indexOf(each), 1);
  return left;
}
