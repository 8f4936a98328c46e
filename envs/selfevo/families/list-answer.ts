// What the checkers of families share.

import { readRows } from "../../graders/answers/lists.js";
import type { CheckResult } from "../family.js";

export { readRows };

/** As `readRows`, when there is a word and each is a whole number. */
export function readNumberRows(answer: string, noun?: string): number[][] | undefined {
  const rows = readRows(answer, noun);
  const numeric = rows.length > 0 && rows.every((row) => row.every((word) => /^\d{1,15}$/.test(word)));
  return numeric ? rows.map((row) => row.map(Number)) : undefined;
}

export function readNumbers(answer: string, noun?: string): number[] | undefined {
  return readNumberRows(answer, noun)?.flat();
}

export function unreadable(form: string): CheckResult {
  return { score: 0, unreadable: true, reason: `The answer must be ${form}, and nothing else.` };
}

export function wrong(reason: string): CheckResult {
  return { score: 0, reason };
}

export function ascending(numbers: readonly number[]): number[] {
  return numbers.toSorted((a, b) => a - b);
}
