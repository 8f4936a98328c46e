import type { Mark } from "./answers/marks.js";
import { gradeMath, isMathematics } from "./math/index.js";
import { plainText } from "./text/markup.js";
import { RIGHT, type Verdict, WRONG } from "./verdict.js";

export const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];

/** A closed list, since other words may deny or hedge, as in "the wrong answer" and "B or option C". */
const LEAD =
  "(?:(?:so|thus|therefore|hence|the|my|our|final|correct|right|best|most|likely)[*_]{0,3},? [*_]{0,3}){0,5}";
const ANSWER_LINE = new RegExp(
  String.raw`(?:^|[.!。] ?)[^\p{L}\d]{0,12}${LEAD}(?:answer|答案|(?<=correct )(?:option|choice))(?:[*_]{0,3} ?([:：])| is\b[*_]{0,3}:?)(.+)$`,
  "iu",
);
/** What makes a sentence of a choice, after the line's own lead. */
const SENTENCE_BEFORE = new RegExp(String.raw`^${LEAD}(?:answer|option|choice) is\b[*_:]{0,4} ?`, "iu");
const SENTENCE_AFTER = / is (?:the )?(?:correct|right|best)(?: (?:answer|option|choice))?[.!*_]{0,4}$/i;
const LABEL = new RegExp(
  String.raw`^(?:(?:\p{L}{2,} ){0,3}\p{L}{2,} ?[:：] ?)?(?:${LEAD}(?:option|choice) ?)?`,
  "iu",
);
/** A letter, and whatever follows it: `C`, `(C)`, `C) Nitrogen`, `C. Nitrogen`, `C (Nitrogen)`. */
const LETTERED =
  /^(?:[([]([A-Za-z])[)\]][.:]?|([A-Za-z])(?:[).:]|$|(?=,| [-–(]| ?—)))(?: ?[-–,] (?=\S)| ?—)?\s*(.*)$/s;
/** The other way round: `Nitrogen (C)`, `Nitrogen (option C)`. */
const LETTER_LAST = /^(.+) \((?:[Oo]ption |[Cc]hoice )?([A-Z])\)$/s;
/** Longer than any choice's own text by this much, a candidate is not read. */
const SLACK_CHARS = 200;
const LINE_CHARS = 2000;

const UNREADABLE: Verdict = {
  score: 0,
  reason: "The answer is not exactly one of the choices. Give its letter alone.",
  kind: "unreadable",
};

/**
 * A last line such as `Answer: C`, which is how most models end a multiple-choice reply. After another mark,
 * a sentence such as "The answer is consistent with this" counts only if it names a choice.
 */
export function answerLine(text: string, isMarked: boolean, choices: readonly string[]): Mark | undefined {
  // A line that ends in a colon goes on in the next.
  const tail = text
    .slice(-LINE_CHARS)
    .replace(/(?<=[:：][*_]{0,3})\s{1,8}/g, (space) => " ".repeat(space.length));
  const line = tail.slice(tail.lastIndexOf("\n") + 1);
  const found = ANSWER_LINE.exec(line);
  if (!found) return undefined;
  const [whole, colon, rest = ""] = found;
  const start = text.length - whole.length;
  const said = rest.replace(/^[\s*_]+/, "").trim();
  // A choice's own text may be such a sentence.
  const content =
    chosenBy(said, choices) === undefined
      ? said.replace(SENTENCE_BEFORE, "").replace(SENTENCE_AFTER, "")
      : said;
  if (!content || (isMarked && !colon && chosenBy(content, choices) === undefined)) return undefined;
  return { start, end: text.length, content };
}

/** The place, from 0, of the choice that `expected` names, or why it names none. */
export function expectedChoice(expected: string, choices: readonly string[]): number | string {
  const written = expected.trim();
  const letter = LETTERS.indexOf(written);
  if (letter >= 0 && letter < choices.length) return letter;
  const byText = pick(written, choices);
  const index = /^\d+$/.test(written) && Number(written) < choices.length ? Number(written) : undefined;
  if (byText !== undefined && index !== undefined && byText !== index) {
    return `"expected" is both the text of choice ${LETTERS[byText]} and the index of ${LETTERS[index]}; give the letter`;
  }
  const range = `a letter from A to ${LETTERS[choices.length - 1]}, an index from 0, or the text of one choice`;
  return byText ?? index ?? `"expected" names none of the choices; give ${range}`;
}

/** The place of the choice that a text names by its letter, its text or both. */
export function namedChoice(text: string, choices: readonly string[]): number | undefined {
  return pick(text.trim(), choices);
}

export function gradeChoice(candidate: string, expected: number, choices: readonly string[]): Verdict {
  const chosen = chosenBy(candidate, choices, expected);
  if (chosen === undefined) return UNREADABLE;
  return { ...(chosen === expected ? RIGHT : WRONG), read_as: `choice ${LETTERS[chosen]}` };
}

export function isTwin(choices: readonly string[], one: number, other: number): boolean {
  return spelling(choices[one] ?? "") === spelling(choices[other] ?? "");
}

/** The choices as a prompt lists them. */
export function listChoices(choices: readonly string[]): string {
  return choices.map((choice, place) => `${LETTERS[place]}. ${choice}`).join("\n");
}

function chosenBy(candidate: string, choices: readonly string[], expected = 0): number | undefined {
  const readable = candidate.length <= SLACK_CHARS + 2 * Math.max(...choices.map(({ length }) => length));
  if (!readable) return undefined;
  const picked = pick(candidate, choices, expected);
  if (picked !== undefined || !/^-?[\d.,]+$/.test(candidate)) return picked;
  const alike = choices.filter((choice) => hasValueOf(candidate, choice));
  return alike.length === 1 ? choices.indexOf(alike[0] as string) : undefined;
}

/** A capital letter alone is a letter, even where it is also the text of a choice, since the prompt asks for one. */
function pick(candidate: string, choices: readonly string[], expected = 0): number | undefined {
  const text = plainText(candidate.replace(/\\math[a-z]+ (?=\w)/, "")).replace(/\.$/, "");
  for (const form of [text, text.replace(LABEL, ""), text.replace(LETTER_LAST, "$2) $1")]) {
    const [, bracketed, bare = bracketed, rest = ""] = LETTERED.exec(form) ?? [];
    const letter = LETTERS.slice(0, choices.length).indexOf(bare?.toUpperCase() ?? "");
    if (letter >= 0 && rest === "" && bare === LETTERS[letter]) return letter;
    const named = withText(form, choices);
    // Published sets sometimes list one text twice.
    if (named !== undefined) return isTwin(choices, named, expected) ? expected : named;
    const own = [choices[letter] ?? ""];
    const restated = [rest, rest.replace(/^\((.*)\)$/s, "$1")].some((gloss) => withText(gloss, own) === 0);
    if (letter >= 0 && (rest === "" || restated || hasValueOf(rest, choices[letter] ?? ""))) return letter;
  }
  return undefined;
}

/** `36` restates "36 minutes". */
function hasValueOf(gloss: string, choice: string): boolean {
  return isMathematics(choice) && gradeMath({}, gloss, choice).score === 1;
}

/** Letter case is forgiven unless it tells two choices apart, as in `Aa` and `AA`. */
function withText(text: string, choices: readonly string[]): number | undefined {
  const [wanted, spelled] = [spelling(text), choices.map(spelling)];
  if (spelled.includes(wanted)) return spelled.indexOf(wanted);
  const alike = spelled.filter((choice) => choice.toLowerCase() === wanted.toLowerCase());
  return new Set(alike).size === 1 ? spelled.indexOf(alike[0] as string) : undefined;
}

/** Drops markup, a last full stop and spaces that do not part two numbers. Every sign and bracket stays. */
function spelling(text: string): string {
  return plainText(text)
    .replace(/√\((\w+)\)/g, "√$1")
    .replace(/\.$|(?<!\d) | (?!\d)/g, "");
}
