import type { Awaitable } from "../../core/environment.js";
import { RIGHT, type Verdict, WRONG } from "../verdict.js";
import type { MathGrader } from "./schema.js";

/** Whether an expected answer is mathematics, and not a word, a name, a date or a time of day. */
export function isMathematics(expected: string): boolean {
  return /^-?\d+$/.test(expected);
}

/** Whether a text is a bare list of values, such as `1, -2`. */
export function holdsSeveral(text: string): boolean {
  return /^[^([{]*,/.test(text);
}

/** Scores one candidate, which has been taken out of its mark. */
export function gradeMath(
  _grader: MathGrader,
  candidate: string,
  expected: string,
  _question: string,
): Awaitable<Verdict> {
  return candidate.replace(/\s+/g, "") === expected.replace(/\s+/g, "") ? RIGHT : WRONG;
}
