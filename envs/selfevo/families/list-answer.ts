// Reads an answer that is a list. Each pattern takes linear time, since a policy writes the text.

import type { CheckResult } from "../family.js";

const WRAPPED = /\\(?:text|math)[a-z]{0,3}\{([^{}]*)\}/g;
const TABLE = /\\(?:begin|end)\{\w{1,12}\}(?:\{[clr|]{1,60}\})?/g;
const DECORATION = /\\(?:left|right|q?quad)(?![a-z])|\\[,;! ]|\\(?=[()[\]{}])|[$*`"'#]/g;
const LABEL = /^ ?[a-z][a-z ]{0,40}[:=]/;
const ROW_END = /[;\n]|[\])}] ?,? ?(?:and )?[[({]/;
const BETWEEN = /-?>|→|\\(?:to|rightarrow)\b|\band\b|[\s,&|()[\]{}]/;

/**
 * The words of each row, in lower case and without markup. Rows end at a semicolon, a line's end or a bracket.
 * `noun` is what the question calls an item, which may stand before each.
 */
export function readRows(answer: string, noun?: string): string[][] {
  const text = answer
    .toLowerCase()
    .replaceAll("\\\\", ";")
    .replace(/```[a-z]{0,10}\n/g, "")
    .replace(WRAPPED, " $1 ")
    .replace(TABLE, " ")
    .replace(DECORATION, " ")
    .replace(/[^\S\n]+/g, " ")
    .trim()
    .replace(LABEL, "")
    .replace(/\.$/, "");
  const skipped = noun ? ["", noun, `${noun}s`, `${noun}es`] : [""];
  const isItem = (word: string): boolean => !skipped.includes(word);
  return text
    .split(ROW_END)
    .map((row) => row.split(BETWEEN).filter(isItem))
    .filter((row) => row.length > 0);
}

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
