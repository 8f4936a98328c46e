// Reads a text that is one number, such as a task's expected answer.

import { plainText } from "./markup.js";
import { findQuantities, type Quantity } from "./quantity.js";

/** A longer expected answer is no number. */
const MAX_CHARS = 6000;
/** Has one spelling for each value. */
const CANONICAL = /^(?:0|-?(?:[1-9]\d*|(?:0|[1-9]\d*)\.\d*[1-9]))$/;
const UNIT_POWER =
  /(?<=\b(?:[ckm]?m|s|ft|in|yd|mi|kg|units?|meters?|metres?|feet|inches)|\d[ckm]?m) ?\^\(?-?[123]\)?/g;
const CITATION = /(?<=[a-z] \d{1,20}) ?\[\^?\d\](?=\.?$)/;
/** What may follow the number: one word, and closing punctuation. */
const UNIT = /^[\s^°]{0,3}(?:[a-z/]{1,20})?[\s.,!?"$€£)\]}]{0,5}$/;
/** What has the shape of a unit, and makes the number a piece of an expression, as in "5x" and "3 squared". */
const NO_UNIT = [
  /^ ?\^(?!°)|^[abeinpqrtuxyz]\b|^ ?(?:theta|alpha|beta|lambda)$|^ (?:squared|cubed|factorial)\b/,
  /^ ?(?:\/ ?(?:[xyn]|pi|sqrt)|pi|sqrt|log|ln|sin|cos|tan)\b|^!+ ?\)/,
];

/** Whether a text is one number and nothing else, so that it is graded as a number and not as a name. */
export function isNumber(text: string): boolean {
  if (CANONICAL.test(text)) return true;
  const quantity = targetOf(text);
  if (!quantity || quantity.spelled) return false;
  // Codes such as 007, and lists such as (3,4), are text.
  const plain = numberText(text);
  return quantity.start === 0 && !/^0\d|k$/.test(plain) && /^[\s.°$€£]*$/.test(plain.slice(quantity.end));
}

/** The amount that an expected answer names. It may carry a unit. */
export function targetOf(expected: string): Quantity | undefined {
  return expected.length > MAX_CHARS ? undefined : soleQuantity(expected);
}

/** The quantity of a text that holds nothing else but a unit. */
export function soleQuantity(statement: string): Quantity | undefined {
  const text = numberText(statement);
  const [quantity, second] = findQuantities(text);
  if (!quantity?.value || second || !/^[\s"([{≈~,;/]*$/.test(text.slice(0, quantity.start))) return undefined;
  const after = text.slice(quantity.end);
  return UNIT.test(after) && !NO_UNIT.some((pattern) => pattern.test(after)) ? quantity : undefined;
}

/** Lower case with no markup, as `findQuantities` takes it. */
function numberText(statement: string): string {
  // A dash and a space open a list item, except in an answer that is nothing else.
  return plainText(
    statement
      .replace(/<<[^<>]*>>/g, "")
      .replace(/^(?:[-•] (?!\\[dt]?frac)(?=.*\p{L})|\d{1,2}[.)] (?=\D)|\d[.)] )/u, ""),
  )
    .replace(/(?<=\d)[MB]\b/g, (letter) => (letter === "M" ? " million" : " billion"))
    .toLowerCase()
    .replace(/(?<=\d) ?mil\b|(?<=[$€£][\d.,]{1,20}) ?mm\b/g, " million")
    .replace(UNIT_POWER, "")
    .replace(CITATION, "")
    .replace(/ – (?=[$\d][^=]{0,40}=)/g, " - ")
    .replace(/(?<=^|[=:] ?|\bis )- (?=[\d$])/g, "-")
    .replace(/(?<=^|[ =])-\((\d[\d./]{0,40})\)/g, "-$1")
    .replace(/(\d[\d.]{0,20})(?: degrees|°[cf]?)? below zero/g, "-$1");
}
