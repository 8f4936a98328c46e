import { GymError } from "../../core/errors.js";
import { stripThinking } from "../answers/thinking.js";
import type { FuzzyGrader } from "../schema.js";
import { HEDGED, RIGHT, type Verdict, WRONG } from "../verdict.js";
import { extract } from "./extract.js";
import { tagMarks, WINDOW } from "./marks.js";
import { soleQuantity } from "./number-reader.js";
import { targetOf } from "./numeric.js";
import type { Quantity } from "./quantity.js";
import { countWords } from "./sentences.js";
import { textKey } from "./text-key.js";
import { textReader } from "./text-reader.js";
import { isMeasure } from "./units.js";

const NO_ANSWER: Verdict = { score: 0, reason: "No final answer was found." };
const WHOLE_NUMBER = /^(?:0|-?[1-9]\d{0,99})$/;
const AMOUNT = /^(?:0|-?[1-9]\d{0,99})(?:\.\d{1,20})? ([a-z]{1,20})$/;

/** Forgives the form of an answer and nothing else: there is no edit distance and no partial credit. */
export function gradeFuzzy(grader: FuzzyGrader, answer: string, expected: string, question = ""): Verdict {
  if (!expected.trim()) throw new GymError("GRADER_FAILED", 'The fuzzy grader needs "expected".');
  if (answer === expected) return RIGHT;
  const accepted = [expected, ...(grader.aliases ?? [])];
  const keys = new Set(accepted.map(textKey));
  const counts = accepted.map((one) => [one, targetOf(one)] as const);
  const fits = (text: string): boolean =>
    keys.has(textKey(text)) ||
    keys.has(textKey(asList(text))) ||
    counts.some(([one, wanted]) => wanted && sameCount(text, one, wanted, question));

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
function sameCount(text: string, expected: string, wanted: Quantity, question: string): boolean {
  // A code such as "007" is no count.
  if (/^\W*0\d/.test(text)) return false;
  const given = soleQuantity(text);
  if (!given?.value || !wanted.value?.equals(given.value)) return false;
  if (WHOLE_NUMBER.test(expected)) return !/\d[a-z]/i.test(text);
  if (wanted.spelled) return wanted.unit === "" && given.unit === "";
  const unit = AMOUNT.exec(expected)?.[1];
  if (unit !== wanted.unit || /[/^²³]/.test(text)) return false;
  // Any other word may be part of the answer, as in "3 pm" or "2 thirds".
  const understood = isMeasure(unit) || new RegExp(`\\bhow many ${unit}\\b`, "i").test(question);
  return given.unit === unit || (given.unit === "" && understood);
}
