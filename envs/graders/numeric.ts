import type { NumericGrader } from "./schema.js";
import { RIGHT, type Verdict, WRONG } from "./verdict.js";

export function isNumber(text: string): boolean {
  return /^-?[\d,]*\.?\d+$/.test(text.trim());
}

export function gradeNumeric(
  _grader: NumericGrader,
  answer: string,
  expected: string,
  _question = "",
): Verdict {
  return answer.trim() === expected.trim() ? RIGHT : WRONG;
}
