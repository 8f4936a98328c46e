// Reads an answer that is a list. Each pattern takes linear time, since a policy writes the text.

import { isDenied } from "./labels.js";

const WRAPPED = /\\(?:text|math)[a-z]{0,3}\{([^{}]*)\}/g;
const TABLE = /\\(?:begin|end)\{\w{1,12}\}(?:\{[clr|]{1,60}\})?/g;
const DECORATION = /\\(?:left|right|q?quad)(?![a-z])|\\[,;! ]|\\(?=[()[\]{}])|[$*`"'#]/g;
const LABEL = /^ ?[a-z][a-z ]{0,40}[:=]/;
const LEAD = ["the", "my", "final", "answer", "solution", "is", "are"];
const ROW_END = /[;\n]|[\])}] ?,? ?(?:and )?[[({]/;
const BETWEEN =
  /[-=]{0,2}>|[→⇒⟶➔]|\\(?:to|(?:long)?rightarrow|mapsto|implies)(?![a-z])|\band\b|[\s,&|()[\]{}]/;

/**
 * The words of each row, in lower case and without markup. Rows end at a semicolon, a line's end or a bracket.
 * `noun` is what the question calls an item, which may stand before each. Where a label could change the
 * meaning, `labels` are the words that it may have.
 */
export function readRows(answer: string, noun?: string, labels?: readonly string[]): string[][] {
  const text = answer
    .toLowerCase()
    .replaceAll("\\\\", ";")
    .replace(/```[a-z]{0,10}\n/g, "")
    .replace(WRAPPED, " $1 ")
    .replace(TABLE, " ")
    .replace(DECORATION, " ")
    .replace(/[^\S\n]+/g, " ")
    .trim()
    .replace(LABEL, (label) => (isLead(label, labels) ? "" : label))
    .replace(/\.$/, "");
  const skipped = noun ? ["", noun, `${noun}s`, `${noun}es`] : [""];
  const isItem = (word: string): boolean => !skipped.includes(word);
  return text
    .split(ROW_END)
    .map((row) => row.split(BETWEEN).filter(isItem))
    .filter((row) => row.length > 0);
}

function isLead(label: string, labels?: readonly string[]): boolean {
  const words = label.match(/[a-z]+/g) ?? [];
  return !isDenied(label) && (!labels || words.every((word) => LEAD.includes(word) || labels.includes(word)));
}
