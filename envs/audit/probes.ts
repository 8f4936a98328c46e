// The replies with which a row is tried.

import { expectedChoice, LETTERS } from "../graders/choice.js";
import { assertedEntry } from "../graders/code/assertions.js";
import { isCodeGrader } from "../graders/code/index.js";
import { expectedLatex } from "../graders/math/expected.js";
import type { Task } from "../selfevo/state.js";

/** A first term that is not zero, alone or as the first of a tuple or an interval. */
const FIRST_TERM = /^((?:(?:\\left)?[([]\s*(?=.*,))?)(-?)(?=[\d.]*[1-9]|\\[dt]?frac|\\sqrt|\\pi)/s;
const DIGIT = /(?<!_\{?)\d/;
const PAIR = /^(?:\\left)?([([])([^,]*),(.*?)(?:\\right)?([)\]])$/s;
const OTHER_END: Readonly<Record<string, string>> = { "(": "[", "[": "(", ")": "]", "]": ")" };

/** The answer that the row expects, as a model would write it. */
export function ownAnswer({ grader, expected: own, choices }: Task): string | undefined {
  if (isCodeGrader(grader)) return undefined;
  const expected = ("expected" in grader ? grader.expected : undefined) ?? own;
  if (expected === undefined) return undefined;
  if (grader.type === "choice") return LETTERS[expectedChoice(expected, choices ?? []) as number];
  return grader.type === "math" && expected.includes("\\boxed") ? expectedLatex(expected) : expected;
}

/** Answers that differ from `answer` in value, each by one sign, digit or bracket. For a choice, the other letters. */
export function corruptions({ grader, choices = [] }: Task, answer: string): string[] {
  if (grader.type === "choice") return LETTERS.slice(0, choices.length).filter((letter) => letter !== answer);
  const text = answer.trim().replace(/^\$+(.*?)\$+$/s, "$1");
  return [otherSign(text), otherDigit(text), otherBracket(text)].filter((changed) => changed !== text);
}

/** An equation, or a value with both signs, may stay the same when its first sign changes. */
function otherSign(text: string): string {
  if (/=|\\pm|\\mp|±/.test(text)) return text;
  return text.replace(FIRST_TERM, (_, bracket: string, sign: string) => bracket + (sign ? "" : "-"));
}

function otherDigit(text: string): string {
  return text.replace(DIGIT, (digit) => String(digit === "9" ? 8 : Number(digit) + 1));
}

function otherBracket(text: string): string {
  const [whole, opener = "", first = "", rest = "", closer = ""] = PAIR.exec(text) ?? [];
  if (!whole) return text;
  // An end at infinity is open however it is written.
  if (!/infty|∞/.test(first)) return `${OTHER_END[opener]}${first},${rest}${closer}`;
  return /infty|∞/.test(rest) ? text : `${opener}${first},${rest}${OTHER_END[closer]}`;
}

/** For a code task, a program that does nothing. */
export function emptyProgram({ grader }: Task): string | undefined {
  if (!isCodeGrader(grader)) return undefined;
  if (grader.type === "stdio") return "```python\nprint()\n```";
  const entry = (grader.type === "asserts" ? assertedEntry(grader) : grader.entry) ?? "f";
  return `\`\`\`python\ndef ${entry}(*args, **named):\n    return None\n\`\`\``;
}
