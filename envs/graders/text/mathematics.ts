import { joinedMarks } from "../answers/marks.js";
import { stripThinking } from "../answers/thinking.js";
import { gradeMath, holdsSeveral } from "../math/index.js";
import type { MathGrader } from "../math/schema.js";
import { HEDGED, RIGHT, type Verdict, WRONG } from "../verdict.js";
import { extract, type Reader } from "./extract.js";
import { gradeFuzzy } from "./fuzzy.js";
import { plainText } from "./markup.js";
import { countWords } from "./sentences.js";
import { type Phrasings, textReader } from "./text-reader.js";

const FORMULA = /\$([^$]{1,400})\$|\\\((.{1,400}?)\\\)/g;
const LONG_LIST = /^\[[\d.-]+(?:, ?[\d.-]+){2,}\]$/;
/** The expected answers that mean something else without their brackets and signs. */
const SIGNED = /[()[\]{}^!<>]/;

/**
 * Grades mathematics that the prose reader has found. The statement is read as it was written, then ever smaller
 * cuts of it, and the first that parses is the answer. One that never parses may still say an amount
 * or a list in words.
 */
export async function gradeMathInProse(
  grader: MathGrader,
  answer: string,
  expected: string,
  question: string,
): Promise<Verdict> {
  if (answer === expected) return gradeMath(grader, answer, expected, question);
  // A lone letter may be a letter of the alphabet, whose case is form.
  const asText = (): Verdict => gradeFuzzy({ type: "fuzzy" }, answer, expected, question);
  if (/^[a-z]$/.test(expected) && asText().score === 1) return RIGHT;
  const joined = joinedMarks(stripThinking(answer), "marked");
  if (joined && holdsSeveral(expected) && gradeMath(grader, joined, expected, question).score === 1)
    return RIGHT;
  const words = textReader(countWords(expected), question);
  const reader: Reader<Phrasings> = {
    isBare: words.isBare,
    same: words.same,
    read(statement, marked) {
      const reading = words.read(statement, marked);
      if (reading.kind !== "answer") return reading;
      return { kind: "answer", value: [statement, ...asWritten(reading.value, statement, expected)] };
    },
  };
  const reading = extract(answer, reader);
  if (reading.kind === "hedged") return HEDGED;
  for (const phrasing of new Set(reading.kind === "answer" ? reading.value : [])) {
    const verdict = await gradeMath(grader, phrasing, expected, question);
    if (verdict.kind !== "unreadable" || verdict.reason === HEDGED.reason) return verdict;
  }
  return SIGNED.test(expected) && !LONG_LIST.test(expected) ? WRONG : asText();
}

/** The cuts are plain text, which has no matrices or unions. One that is a formula of the statement gets its LaTeX back. */
function asWritten(cuts: Phrasings, statement: string, expected: string): Phrasings {
  const formulas = [...statement.matchAll(FORMULA)].slice(-20).map((match) => match[1] ?? match[2] ?? "");
  if (statement.includes(expected)) formulas.unshift(expected);
  const key = (plain: string): string => plain.replace(/\$|\.$/g, "").trim();
  const latexOf = new Map(formulas.map((formula) => [key(plainText(formula)), formula]));
  return cuts.map((cut) => latexOf.get(key(cut)) ?? cut);
}
