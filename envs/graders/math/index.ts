// The math grader, in three stages: `parse` reads a text into a tree, `evaluate` gives a tree's values, and
// `compare` says whether two trees are the same answer.

import { HEDGED, RIGHT, type Verdict, WRONG } from "../verdict.js";
import { sameAnswer } from "./compare/answers.js";
import { echoes, leavesWork } from "./compare/finished.js";
import { isRegion } from "./compare/regions.js";
import { Comparison } from "./compare/values.js";
import { expectedAnswer, expectedLatex } from "./expected.js";
import { type Answer, answerOf } from "./parse/answer.js";
import { plainLatex, textKey } from "./parse/markup.js";
import { parse } from "./parse/statements.js";
import type { MathGrader } from "./schema.js";
import { arg, holds, isVariable, spelling, type Tree, Unreadable, variablesOf } from "./tree.js";

export { holdsSeveral, isMathematics } from "./expected.js";

const WHOLE_NUMBER = /^(?:(-?)0*([1-9]\d*)|0+)$/;
/** A candidate may be this much longer than twice the expected answer. */
const MAX_CHARS = 400;
const UNFINISHED: Verdict = {
  score: 0,
  kind: "wrong",
  reason: "The answer is not finished. Work it out, and give it in its simplest form.",
};

/** Scores one candidate, which has been taken out of its mark. */
export function gradeMath(
  grader: MathGrader,
  candidate: string,
  expected: string,
  question: string,
): Verdict {
  const [given, wanted] = [WHOLE_NUMBER.exec(candidate), WHOLE_NUMBER.exec(expected)];
  if (given && wanted && !grader.tolerance && !grader.relative_tolerance) {
    return { ...(given[1] === wanted[1] && given[2] === wanted[2] ? RIGHT : WRONG), read_as: "a number" };
  }
  try {
    return gradeText(grader, candidate, expected, question);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    return { score: 0, kind: "unreadable", reason: error.message };
  }
}

function gradeText(grader: MathGrader, candidate: string, expected: string, question: string): Verdict {
  const bounded = (text: string): string => {
    if (text.length > MAX_CHARS + 2 * expected.length)
      throw new Unreadable("The answer is too long to check.");
    return text;
  };
  if (candidate === expected && expected.length > MAX_CHARS) return { ...RIGHT, read_as: "text" };
  // One character may stand for many, so the length is checked again.
  const [latex, target] = [bounded(plainLatex(bounded(candidate))), expectedLatex(expected)];
  const isAsWritten = candidate === expected || (latex !== "" && textKey(latex) === textKey(target));
  const wanted = expectedAnswer(target, question);
  if (isAsWritten) return { ...RIGHT, read_as: wanted ? kindOf(wanted) : "text" };
  if (!wanted) return { ...WRONG, read_as: "text" };
  const setting = {
    question,
    expected: target,
    variables: variablesOf(wanted.whole),
    wantsList: wanted.items.length > 1,
  };
  const hasDecimalComma = grader.form === "any" && /^-?\d+\.\d+$/.test(target) && /^-?\d+,\d\d?$/.test(latex);
  const given = answerOf(parse(hasDecimalComma ? latex.replace(",", ".") : latex, setting), true);
  return { ...judge(wanted, given, new Comparison(grader, question)), read_as: kindOf(given) };
}

function judge(expected: Answer, candidate: Answer, comparison: Comparison): Verdict {
  const written = ({ items }: Answer): string =>
    items
      .map(({ value }) => spelling(value))
      .sort()
      .join();
  if (comparison.finished && written(expected) !== written(candidate)) {
    if (leavesWork(expected, candidate) || echoes(comparison.question, expected, candidate))
      return UNFINISHED;
  }
  if (sameAnswer(expected, candidate, comparison)) return RIGHT;
  const isOneNumber = expected.items.length === 1 && kindOf(expected) === "a number";
  return isOneNumber && candidate.items.length > 1 ? HEDGED : WRONG;
}

function kindOf({ whole, items }: Answer): string {
  if (whole.op === "set") return "a set";
  if (isRegion(whole)) return whole.op === "relation" && !items[0]?.label ? "an inequality" : "an interval";
  return items[0] && items.length === 1 ? kindOfValue(items[0].value) : "a list";
}

function kindOfValue(value: Tree): string {
  switch (value.op) {
    case "unit":
      return kindOfValue(arg(value));
    case "relation":
      return "an equation";
    case "brackets":
      if (value.args.length > 2) return "a tuple";
      return value.text === "()" ? "a pair or an interval" : "an interval";
    case "matrix":
    case "ratio":
      return `a ${value.op}`;
    default:
      return holds(value, isVariable) ? "an expression" : "a number";
  }
}
