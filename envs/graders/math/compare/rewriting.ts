// Where the task is to rewrite a formula of the question, its value is no secret, and only the form is earned.

import { TooLarge } from "../evaluate/work.js";
import type { Answer } from "../parse/answer.js";
import { holds, isScalar, spelling, type Tree, withoutUnit } from "../tree.js";
import { formulasOf, isPlain, unsigned } from "./finished.js";
import { missesForm } from "./forms.js";
import type { Comparison } from "./values.js";

/** Whether a candidate of the right value stops short of rewriting a formula that has this value too. */
export function stopsShort(expected: Answer, candidate: Answer, comparison: Comparison): boolean {
  const [wanted, given] = [onlyValue(expected), onlyValue(candidate)];
  if (!wanted || !given || spelling(wanted) === spelling(given)) return false;
  const lacksForm = missesForm(wanted, given, comparison.grader.written_as);
  if (!lacksForm && isPlain(wanted, false)) return false;
  const isTask = (formula: Tree): boolean =>
    (lacksForm || pads(formula, given)) && comparison.equal(wanted, formula);
  try {
    return formulasOf(comparison.grader).filter(isScalar).some(isTask);
  } catch (error) {
    // A costly question is not the answer's fault.
    if (error instanceof TooLarge) return false;
    throw error;
  }
}

/** Whether the candidate holds the whole formula. Whatever else it holds then changes nothing, as `+ 1 - 1` does. */
function pads(formula: Tree, given: Tree): boolean {
  if (spelling(formula) === spelling(given) || unsigned(formula).args.length === 0) return false;
  const isJoined = formula.op === "add" || formula.op === "multiply";
  return holds(
    given,
    (part) =>
      spelling(part) === spelling(formula) || (isJoined && part.op === formula.op && hasAll(part, formula)),
  );
}

/** Whether a sum or a product has each term or factor of another, as often. */
function hasAll(whole: Tree, part: Tree): boolean {
  const count = ({ args }: Tree, one: Tree): number =>
    args.filter((each) => spelling(each) === spelling(one)).length;
  return part.args.every((one) => count(whole, one) >= count(part, one));
}

function onlyValue({ items: [item, other] }: Answer): Tree | undefined {
  const value = item && withoutUnit(item.value);
  return value && !other && isScalar(value) ? value : undefined;
}
