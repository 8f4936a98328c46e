import Fraction from "fraction.js";
import { GymError } from "../../core/errors.js";
import type { NumericGrader } from "../schema.js";
import { HEDGED, RIGHT, type Verdict, WRONG } from "../verdict.js";
import { extract } from "./extract.js";
import { WINDOW } from "./marks.js";
import { numberReader, numberText, soleQuantity } from "./number-reader.js";
import { findQuantities, type Quantity, type Terms } from "./quantity.js";

/** Has one spelling for each value, so that equal numbers are equal strings. */
const CANONICAL = /^(?:0|-?(?:[1-9]\d*|(?:0|[1-9]\d*)\.\d*[1-9]))$/;
const NO_NUMBER: Verdict = { score: 0, reason: "No final number was found in the answer." };
const COPIED: Verdict = { score: 0, reason: "The answer only repeats a division from the question." };
const UNCLEAR: Verdict = {
  score: 0,
  reason: "The answer does not settle on one number. Give its value alone.",
};

/** Whether a text is one number and nothing else, so that it is graded as a number and not as a name. */
export function isNumber(text: string): boolean {
  if (CANONICAL.test(text)) return true;
  const quantity = targetOf(text);
  if (!quantity || quantity.spelled) return false;
  // Codes such as 007, and lists such as (3,4), are text.
  const plain = numberText(text);
  return quantity.start === 0 && !/^0\d|k$/.test(plain) && /^[\s.°$€£]*$/.test(plain.slice(quantity.end));
}

/** The value that a numeric grader compares with. It may carry a unit. */
export function targetOf(expected: string): Quantity | undefined {
  return expected.length > WINDOW ? undefined : soleQuantity(expected);
}

export function gradeNumeric(
  grader: NumericGrader,
  answer: string,
  expected: string,
  question = "",
): Verdict {
  if (CANONICAL.test(answer) && CANONICAL.test(expected)) {
    if (answer === expected) return RIGHT;
    if (!grader.tolerance && !grader.relative_tolerance) return WRONG;
  }
  const target = targetOf(expected);
  if (!target) throw new GymError("GRADER_FAILED", 'The numeric grader needs a number as "expected".');
  if (answer === expected) return RIGHT;
  const reading = extract(answer, numberReader(question));
  if (reading.kind !== "answer") return { none: NO_NUMBER, unclear: UNCLEAR, hedged: HEDGED }[reading.kind];
  const worked = reading.value.filter((form) => !isCopied(form, target, question));
  if (worked.length === 0) return COPIED;
  return worked.some((form) => matches(form, target, grader, question)) ? RIGHT : WRONG;
}

/**
 * "36 / 3" has the value that "What is 36 / 3?" asks for, but no work has been done on it. Nor has any on
 * "36.0 / 3", "72 / 6" or "3.6 / 0.3": only cancelling toward smaller whole terms is work. A whole number
 * is also left undone as a quotient of two of the question's numbers, or as one under a scale such as percent.
 */
function isCopied({ unreduced, scale }: Quantity, target: Quantity, question: string): boolean {
  if (unreduced === undefined || (target.unreduced && hasTerms(unreduced, target.unreduced))) return false;
  const asked = numberText(question.slice(0, 2000)).replace(/ ?÷ ?| divided by /g, "/");
  const givens = findQuantities(asked);
  const isGiven = (term: Fraction): boolean => givens.some(({ value }) => value?.equals(term));
  const isWhole = target.value?.d === 1n;
  if (isWhole && (scale || (isGiven(unreduced.above) && isGiven(unreduced.below)))) return true;
  return givens.some(({ unreduced: given }) => {
    if (!given || !unreduced.above.mul(given.below).equals(given.above.mul(unreduced.below))) return false;
    return unreduced.below.gte(given.below) || unreduced.above.d !== 1n || unreduced.below.d !== 1n;
  });
}

function hasTerms(a: Terms, b: Terms): boolean {
  return a.above.equals(b.above) && a.below.equals(b.below);
}

function matches(given: Quantity, target: Quantity, grader: NumericGrader, question: string): boolean {
  if (!given.value || !target.value) return false;
  const near = (a: Fraction, b: Fraction): boolean => {
    const room = [exactly(grader.tolerance), exactly(grader.relative_tolerance).mul(b.abs())];
    return room.some((allowed) => a.sub(b).abs().lte(allowed));
  };
  // A tolerance is in the units that the expected value is written in.
  if (target.scale) {
    const { word, face } = target.scale;
    const unscaled = face.n === 0n ? given.value : given.value.mul(face).div(target.value);
    return (
      near(unscaled, face) || (!given.scale && meansFace(word, face, question) && near(given.value, face))
    );
  }
  if (near(given.value, target.value)) return true;
  const { scale } = given;
  return scale !== undefined && meansFace(scale.word, scale.face, question) && near(scale.face, target.value);
}

/**
 * Whether "35%" or "3 million" may stand for the bare 35 or 3. Data sets drop the percent sign, so it may,
 * unless the bare number could be the fraction itself. Otherwise the question must ask in that scale.
 */
function meansFace(word: string, face: Fraction, question: string): boolean {
  if (word === "percent") return face.abs().gte(1) || /per ?cent/i.test(question);
  return new RegExp(`\\b(?:in|many) ${word}s?\\b`, "i").test(question);
}

/** The decimal that the user wrote, not the binary fraction nearest to it. */
function exactly(value = 0): Fraction {
  return (value > 0 && findQuantities(String(value))[0]?.value) || new Fraction(0n);
}
