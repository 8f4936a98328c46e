const ABBREVIATION = /(?:^|[\s(])(?:Mrs?|Ms|Dr|St|Mt|Prof|Rs|approx|vs|e\.g|i\.e|[ap]\.m|(?:[A-Z]\.)+[A-Z])$/;
const BREAK = /\n|[。！？]|[.!?]["'”’*)]{0,3}(?=\s)(?![ \t]{1,8}[a-z])/g;

/** A line that starts an item of a list, in Markdown or as people type one. */
export const BULLET = /^[ \t]{0,16}(?:[-*+–]|\d{1,3}[.)]|•[ \t]?(?=\S))(?:(?<=•[ \t]?)|[ \t]{1,16})(?=\S)/;

/** Splits at line ends and at the marks that end a sentence, which stay with it. */
export function sentences(text: string): string[] {
  const found: string[] = [];
  let from = 0;
  for (const mark of text.matchAll(BREAK)) {
    if (mark[0] === "." && continues(text, mark.index)) continue;
    const end = mark.index + mark[0].length;
    const sentence = text.slice(from, end).trim();
    if (sentence) found.push(sentence);
    from = end;
  }
  const rest = text.slice(from).trim();
  return rest ? [...found, rest] : found;
}

/** Whether a full stop closes an abbreviation, an initial or the number of a list item. */
function continues(text: string, stop: number): boolean {
  const before = text.slice(Math.max(0, stop - 12), stop);
  if (ABBREVIATION.test(before)) return true;
  if (/\b[A-Z][a-z]*\.? [B-HJ-Z]$/.test(before) && /^\. [A-Z][a-z]{3}/.test(text.slice(stop, stop + 6))) {
    return true;
  }
  if (text[stop + 1] !== " ") return false;
  return /\n[ \t#*]*\d{1,2}$/.test(before) || (stop < 12 && /^[ #*]*1$/.test(before));
}

/** Counts what stands between spaces and holds a letter or a digit, so a bullet's dash is no word. */
export function countWords(text: string): number {
  return countMatches(text, /[\p{L}\p{N}]\S*/gu);
}

export function countMatches(text: string, pattern: RegExp): number {
  let count = 0;
  pattern.lastIndex = 0;
  while (pattern.test(text)) count++;
  return count;
}

/** Counts as Python does, where a character outside the basic plane is one and not two. */
export function countCharacters(text: string): number {
  return text.length - countMatches(text, /[\uD800-\uDBFF][\uDC00-\uDFFF]/g);
}
