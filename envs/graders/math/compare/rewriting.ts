// Where the task is to rewrite a formula of the question, its value is no secret, and only the form is earned.

import { TooLarge } from "../evaluate/work.js";
import type { Answer } from "../parse/answer.js";
import { arg, isScalar, spelling, type Tree } from "../tree.js";
import { ASKS_FOR_FORM, formulasOf, isPlain, unsigned } from "./finished.js";
import type { Comparison } from "./values.js";

/** What a question calls each way to write a plain number. */
const NOTATIONS: Partial<Record<Tree["op"], RegExp>> = {
  number: /decimal|percent/i,
  repeating: /decimal/i,
  divide: /fraction/i,
  mixed: /mixed/i,
  percent: /percent/i,
};

/** Whether a candidate of the right value stops short of rewriting a formula that has this value too. */
export function stopsShort(expected: Answer, candidate: Answer, comparison: Comparison): boolean {
  const [wanted, given] = [onlyValue(expected), onlyValue(candidate)];
  if (!wanted || !given || spelling(wanted) === spelling(given)) return false;
  const isConverted = isPlain(wanted, false);
  if (isConverted && !missesNotation(wanted, given, comparison.question)) return false;
  const isTask = (formula: Tree): boolean =>
    (isConverted || pads(formula, wanted, given)) && comparison.equal(wanted, formula);
  try {
    return formulasOf(comparison.question).filter(isScalar).some(isTask);
  } catch (error) {
    // A costly question is not the answer's fault.
    if (error instanceof TooLarge) return false;
    throw error;
  }
}

/** Whether the question names a notation, and the candidate has neither that nor the expected answer's. */
function missesNotation(wanted: Tree, given: Tree, question: string): boolean {
  const { op } = unsigned(given);
  const asked = question.search(ASKS_FOR_FORM);
  return asked >= 0 && op !== unsigned(wanted).op && !NOTATIONS[op]?.test(question.slice(asked));
}

/** Whether the candidate is longer than the formula, and keeps most of what the expected answer is rid of. */
function pads(formula: Tree, wanted: Tree, given: Tree): boolean {
  const own = ingredientsOf(wanted);
  const removed = without(ingredientsOf(formula), own);
  const gone = without(removed, without(ingredientsOf(given), own));
  return lengthOf(given) > lengthOf(formula) && 2 * gone.length < removed.length;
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
