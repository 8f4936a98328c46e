import { gradeMath } from "../math/index.js";
import type { MathGrader } from "../math/schema.js";
import { HEDGED, type Verdict, WRONG } from "../verdict.js";
import { extract, type Reader } from "./extract.js";
import { gradeFuzzy } from "./fuzzy.js";
import { countWords } from "./sentences.js";
import { type Phrasings, textReader } from "./text-reader.js";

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
  const words = textReader(countWords(expected), question);
  const reader: Reader<Phrasings> = {
    isBare: words.isBare,
    same: words.same,
    read(statement, marked) {
      const reading = words.read(statement, marked);
      return reading.kind === "answer" ? { kind: "answer", value: [statement, ...reading.value] } : reading;
    },
  };
  const reading = extract(answer, reader);
  if (reading.kind === "hedged") return HEDGED;
  for (const phrasing of new Set(reading.kind === "answer" ? reading.value : [])) {
    const verdict = await gradeMath(grader, phrasing, expected, question);
    if (verdict.kind !== "unreadable" || verdict.reason === HEDGED.reason) return verdict;
  }
  return /[()[\]{}^!<>]/.test(expected) ? WRONG : gradeFuzzy({ type: "fuzzy" }, answer, expected, question);
}
