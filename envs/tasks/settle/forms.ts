// The form that an answer must have, and the formulas of the question, which are no answer.

import { asksForNotation, type Writing } from "../../graders/math/schema.js";
import type { Question } from "./request.js";

const FACTORED = /\bfactored\b|^(?!.*\bsimplif).*\bfactor(?!ial| of\b)/is;
const NOTATION = /\b(?:as|to|into) an? (?:\w+ )?(?:fraction|decimal|percent|mixed number)/i;
const NOTATIONS = { fraction: /fraction/i, decimal: /decimal/i, percent: /percent/i, mixed_number: /mixed/i };
const SOLVED =
  /\bsolve\b.*\bfor\b|slope[- ]intercept|\bin terms of\b|\bas a function of\b|\bthe subject\b|\bisolate\b|\b(?:rearrange|rewrite|transpose)\b|\bform\W{0,4}[a-z] ?=/is;
const STANDARD = /\b(?:standard|general|vertex|point[- ]slope|intercept) form|\b(?:in|of) the form\b/i;
const ANY_EQUATION = /\bequations?\b(?! for\b\W{1,4}[a-z]\b)|方程/i;

/** How a question asks for a value to be written. `isFormula` says that the key is no plain number. */
export function writingsAsked({ text }: Question, isFormula: boolean): Writing[] {
  const asked: Writing[] = [];
  const from = text.search(NOTATION);
  for (const [name, words] of from < 0 ? [] : Object.entries(NOTATIONS)) {
    if (words.test(text.slice(from))) asked.push(name as Writing);
  }
  if (/\b(?:ratios?|odds|scale)\b|比/i.test(text)) asked.push("ratio");
  if (!isFormula) return asked;
  if (/\bexpan[ds]|\bmultiply out/i.test(text)) asked.push("expanded");
  // Where the task is to simplify, factoring is only a way to it.
  if (FACTORED.test(text)) asked.push(/\b(?:completely|fully)\b/i.test(text) ? "fully_factored" : "factored");
  if (/\brationali[sz]/i.test(text)) asked.push("rationalized");
  return asked;
}

/** Whether an equation must have the sides of the key's, so that no rearrangement of it is paid. */
export function sidesAsked({ text, request }: Question): "asked" | "free" | "open" {
  if (SOLVED.test(text) || STANDARD.test(text)) return "asked";
  return ANY_EQUATION.test(request) ? "free" : "open";
}

/** Whether any function with the key's derivative is right. */
export function asksForAntiderivative({ text }: Question, key: string): boolean {
  if (/general solution|differential equation/i.test(text) && /\+ ?C\W*$/.test(key)) return true;
  const isIndefinite =
    /(?:\\int|∫)(?![a-z]|\s*(?:[_^₀-₉]|\\limits))|antiderivative|indefinite integral|\bintegrate\b|不定积分/i;
  const isPinned =
    /(?:\\int|∫)\s*(?:[_^₀-₉]|\\limits)|\(-?[\d.]+\) ?=|\bpass(?:es|ing)\b|\bfrom\b.{1,40}\bto\b|\bconstant\b.{0,30}\b(?:zero|0)\b/i;
  return isIndefinite.test(text) && !isPinned.test(text);
}

/** Formulas between `$`, `\(` or `\[`. */
const DELIMITED = /\$([^$]+)\$|\\\((.{1,400}?)\\\)|\\\[(.{1,400}?)\\\]/gs;
const ENVIRONMENT = /\\(?:begin|end)\{(?:align|equation|gather|eqnarray)\*?\}/g;
/** What parts the formulas of a question in plain text. */
const PROSE =
  /(?<![\\\p{L}])(?!sqrt|sin|cos|tan|log)\p{L}{3,}|\b(?:is|of|as|to|in|if|by|at|or)\b|[?:$\n]|\\[()[\]]|[.,](?!\d)|\p{Lo}/u;
const SCIENTIFIC = /10 ?(?:\^|\*\*|[⁰¹²³⁴-⁹])|\d[eE]\+?\d/;
const MAX_CHARS = 2000;

/** The question's formulas, from the last. Few can be taken for a whole number, so that key mostly needs none. */
export function formulasIn(question: string, isWhole = false, writings: readonly Writing[] = []): string[] {
  if (isWhole && !asksForNotation(writings) && !SCIENTIFIC.test(question)) return [];
  const text = question.replaceAll("\\$", "").replace(ENVIRONMENT, "$$");
  const delimited = [...text.matchAll(DELIMITED)].map((match) => match[1] ?? match[2] ?? match[3] ?? "");
  // Two prices look like delimiters, so the whole text is also read as prose.
  const pieces = [...text.split(PROSE), ...delimited]
    .reverse()
    .map((piece) => piece.replace(/[=,?]\s*$/, "").trim());
  let chars = 0;
  return [...new Set(pieces)].filter((piece) => {
    if (!/[^a-zA-Z\s'’"().,;-]|[a-z] ?[-(] ?[a-z]\b/.test(piece) || chars + piece.length > MAX_CHARS)
      return false;
    chars += piece.length + 2;
    return true;
  });
}
