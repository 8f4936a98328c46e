// Takes from a key what is not its value: a unit in brackets, one side of a rounding, the noise of a float.

import { expectedAnswer, expectedLatex } from "../../graders/math/expected.js";
import { plainLatex, textKey } from "../../graders/math/parse/markup.js";
import { holds, isVariable } from "../../graders/math/tree.js";
import type { Question } from "./request.js";

const NUMBER = String.raw`(?:^|[,;] | and )[-$\\]{0,3}(?:\d[\d.,/ ]{0,30}|\d{0,9}\\?[dt]?frac\{\d+\}\{\d+\}\$?)`;
const UNIT = String.raw`(?:\p{L}[-\p{L}]\p{L}|\p{L}{2}|[$%°smhgLVNJWKA](?![^)\]/^²³]))[\p{L}\d ./^²³°'-]{0,40}`;
/** With no space, only a whole word is a unit, since `2(ab)` is a product. */
const BRACKETED = new RegExp(
  String.raw`(?<=${NUMBER})(?: |(?=\([a-z]{4,}\)))[([](${UNIT})[)\]](?=$|[,;]| and )`,
  "gu",
);
const HEDGE = /\b(?:or|not|approx\w*|about|mod|base|rounded)\b|(?<![\^\d])\d/i;

/** `9 (apples)` as 9, with its unit. */
export function withoutBracketedUnits(key: string): { readonly value: string; readonly units: string[] } {
  const units: string[] = [];
  if (!/[([]/.test(key)) return { value: key, units };
  const value = key.replace(BRACKETED, (whole, unit: string) => {
    if (HEDGE.test(unit) || /^[ap]\.?m\b/i.test(unit)) return whole;
    units.push(unit === "$" ? "dollars" : unit);
    return "";
  });
  return { value, units };
}

const TWO_SIDES = /^([^≈]*[\d\\√π][^≈]*)≈\s*(-?\d[\d,]*(?:\.(\d+))?[^≈=,;]{0,30})$/;
const ROUNDS =
  /\bround|\bnearest\b|\bdecimals?\b|\bapproximat|\bestimate|\bsignificant (?:fig|dig)|\bcalculator\b|\b\d ?(?:d\.?p|s\.?f)\b|\bplaces\b|\bcorrect to\b|\bsig\w* ?fig|精确到|保留/i;

/** Of a key such as `\sqrt{19} \approx 4.36`, the side that the question asks for, and what the prompt must add. */
export function sideAsked(key: string, { text }: Question): { value: string; told?: string } | undefined {
  if (!/≈|\\approx/.test(key)) return undefined;
  const [, left, rounded = "", decimals = ""] =
    TWO_SIDES.exec(expectedLatex(key).replace("\\approx", "≈")) ?? [];
  const exact = left?.trim();
  const item = exact ? expectedAnswer(exact)?.items[0] : undefined;
  if (!exact || (item ? holds(item.value, isVariable) : exact.includes(","))) return undefined;
  if (ROUNDS.test(text)) return { value: rounded.trim() };
  if (!textKey(plainLatex(text)).includes(textKey(exact))) {
    return { value: key, told: /\bexact/i.test(text) ? undefined : "Give the exact value." };
  }
  const places = `${decimals.length} decimal ${decimals.length === 1 ? "place" : "places"}`;
  return { value: rounded.trim(), told: `Round to ${places}.` };
}

/** A program's few roundings stay within this share of the true value. */
const FLOAT_NOISE = 1e-12;

/** The slack of a key that a program printed with all the digits of a float, unless those digits are the task. */
export function noiseOf(key: string, { text }: Question): number | undefined {
  const isFloat = /^-?\d+\.\d{10,}(?:e[-+]?\d+)?$/.test(key);
  const digits = key.replace(/^[-0.]+|\.|e.*/g, "").length;
  // A shorter decimal may be exact, unless it trails off in zeros or nines.
  const isNoisy = digits > 15 || /0{8}|9{8}/.test(key);
  const isTask = /\.\d{11}|\bfloat|\bIEEE|\bpython|\bjavascript|decimal places|\bdigits\b/i;
  return isFloat && isNoisy && digits >= 14 && digits <= 17 && !isTask.test(text) ? FLOAT_NOISE : undefined;
}

/** Why no answer could be graded against a key. With `isValue`, the task says that it is a number. */
export function keyFault(key: string, isValue: boolean): string | undefined {
  if (key.includes("\\")) {
    const braces = key.replace(/\\[\\{}]/g, "");
    const depth = braces.split("{").length - braces.split("}").length;
    const isLatex = /\\(?:[dt]?frac|sqrt|text|math|begin|boxed|binom)/.test(key);
    if (isLatex && depth !== 0) return `"expected" has a brace with no partner; mend its LaTeX`;
    if (
      /\\[dt]?frac\s*(?:\{[^{}]*\})?[\s$]*$|\\(?:[dt]?frac|sqrt)(?:\{[^{}]*\})?\{\s*\}(?<!sqrt\{[^{}]*\}\{\s*\})/.test(
        key,
      )
    ) {
      return `"expected" has a fraction or a root with a part missing; mend its LaTeX`;
    }
  }
  if (!isValue || /^-?\d+(?:\.\d+)?$/.test(key)) return undefined;
  const answer = expectedAnswer(expectedLatex(withoutBracketedUnits(key).value));
  if (answer && /\d|\\[a-z]|[π∞]|^-?e$/.test(key)) return undefined;
  return `"expected" is not a number, though output_type or a tolerance says that it is; write it as 42, -0.5 or 3/4`;
}
