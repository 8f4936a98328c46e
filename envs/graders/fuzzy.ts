import { GymError } from "../core/errors.js";
import { extract } from "./extract.js";
import { tagMarks, WINDOW } from "./marks.js";
import { soleQuantity } from "./number-reader.js";
import { countWords } from "./prose.js";
import type { FuzzyGrader } from "./schema.js";
import { textKey } from "./text-key.js";
import { textReader } from "./text-reader.js";
import { stripThinking } from "./thinking.js";
import { HEDGED, RIGHT, type Verdict, WRONG } from "./verdict.js";

const NO_ANSWER: Verdict = { score: 0, reason: "No final answer was found." };
const AMOUNT = /^(?:(?:0|-?[1-9]\d{0,99})(?:(?:\.\d{1,20})? [a-z]{1,20})?|[A-Za-z][a-z -]{2,60})$/;

/** Forgives the form of an answer and nothing else: there is no edit distance and no partial credit. */
export function gradeFuzzy(grader: FuzzyGrader, answer: string, expected: string, question = ""): Verdict {
  if (!expected.trim()) throw new GymError("GRADER_FAILED", 'The fuzzy grader needs "expected".');
  if (answer === expected) return RIGHT;
  const accepted = [expected, ...(grader.aliases ?? [])];
  const keys = new Set(accepted.map(textKey));
  const fits = (text: string): boolean =>
    keys.has(textKey(text)) ||
    keys.has(textKey(asList(text))) ||
    accepted.some((one) => sameCount(text, one));

  // An expected text may run over several sentences, or itself hold the words "the answer is".
  const visible = stripThinking(answer);
  const tags = tagMarks(visible);
  const whole = tags.length === 1 && tags[0] && /[.\n]/.test(expected) ? tags[0].content : visible;
  if (whole && whole.length < WINDOW + 2 * expected.length && fits(whole)) return RIGHT;

  const reading = extract(visible, textReader(countWords(expected), question));
  if (reading.kind === "answer") return reading.value.some(fits) ? RIGHT : WRONG;
  return reading.kind === "hedged" ? HEDGED : NO_ANSWER;
}

/** Drops the numbering, bullets or `>` signs with which an order is often written. */
function asList(text: string): string {
  return text.replace(/(?:^|\s)(?:\d{1,2}[.)]|[-*•]) (?=\S)|(?<=\p{L}{2}) > (?=\p{L}{2})/gu, ", ");
}

/** Whether `text` is another spelling of a whole number, such as "1,200" or "seven", or of an amount. */
function sameCount(text: string, expected: string): boolean {
  // A name such as "50 Cent", a code such as "007" and a version such as "3.10" are no amounts.
  if (!AMOUNT.test(expected) || /^\W*0\d|\d(?:st|nd|rd|th)\b/i.test(text)) return false;
  const [given, wanted] = [soleQuantity(text), soleQuantity(expected)];
  if (!given?.value || !wanted?.value?.equals(given.value)) return false;
  if (!wanted.unit) return !/\d[a-z]/i.test(text);
  return !wanted.spelled && ["", wanted.unit].includes(given.unit) && !/[/^²³]/.test(text);
}
