import { sentences } from "./sentences.js";

/** The most text that is read as one statement. It bounds the work on any answer. */
export const WINDOW = 6000;
/** Only the last few marks can decide a verdict. */
const MAX_MARKS = 6;

/** A place where a text says "this is my answer". `start` and `end` take in the marker too. */
export type Mark = { readonly start: number; readonly end: number; readonly content: string };

const TAG = /<(?:final_)?answer ?>/gi;
const TAG_END = /<\/?(?:final_)?answer ?>/i;
const BOX = /\\(?:boxed|fbox)(?: ?\{| (?=\S))|####(?!#)/g;
const BEFORE_BOX =
  /(?:(?<=^|[$=(] ?)-|\\(?:sqrt|[dt]?frac(?:\{[^{}]*\})?)\{|\d+ ?(?:\^\{?|[+×/]|\\times|\\cdot) ?)$/;
/** Factors written with no sign between them and the box, as in `2\boxed{3}` and `\boxed{3}\pi`. */
const FACTOR_BEFORE = /(?<=(?:^|[$=([]) ?)\d+(?:\.\d+)?$|(?:\\pi ?|\\sqrt\{[^{}]*\})$/;
const FACTOR_AFTER = /^ ?(?:\\pi\b|π|\\sqrt\{[^{}]*\}|√\d+)/;
const AFTER_BOX =
  /^(?:\}(?:\{[^{}]*\})?|(?: ?(?:[+×/]|\\times|\\cdot) ?\d+(?:\.\d+)?)?(?:\^(?:-?\d+|\{-?\d+\}))?)/;
const PHRASE = new RegExp(
  String.raw`\banswer(?:\*{1,2}|__)?(?:(?: (?:to|for) [^\n.:=]{1,60}?)?(?: is| was| (?:would|should|must|will) be)\b` +
    String.raw`(?! (?:based|correct|right|consistent|reasonable|found|obtained|derived|calculated|supported)\b)` +
    String.raw`(?: ?:)?|"? ?[:：=]| [-–—] |(?<=(?:^|[\n*#] ?)(?:final )?answer\*{0,2})[ \t\r]{0,4}\n)|答案[是为：:]`,
  "gi",
);
const PLACEHOLDER = /^\W*(?:(?:your |final |the )*answer(?: goes)?(?: here)?)?\W*$/i;

/** Contents of `<answer>` tags. The last may lack its closer, which is often the stop sequence. */
export function tagMarks(text: string): Mark[] {
  return lastMatches(text, TAG).flatMap(({ 0: opener, index }) => {
    const from = index + opener.length;
    const closer = TAG_END.exec(text.slice(from));
    if (closer && !closer[0].includes("/")) return [];
    const to = closer ? from + closer.index : text.length;
    const content = text.slice(from, to).trim();
    // "I will use <answer> tags" opens nothing.
    if (!closer && /^tags?\b/.test(content)) return [];
    return isPlaceholder(content) ? [] : [{ start: index, end: to + (closer?.[0].length ?? 0), content }];
  });
}

/** Contents of `\boxed{}`, and GSM8K's `#### 42` where it is no Markdown heading. */
export function boxMarks(text: string): Mark[] {
  return lastMatches(text, BOX).flatMap(({ 0: opener, index }) => {
    const from = index + opener.length;
    const rest = text.slice(from, from + WINDOW);
    const length = opener.endsWith("{")
      ? closingBrace(rest)
      : rest.search(opener === "####" ? /\n|$/ : /[\s$]|$/);
    const content = rest.slice(0, Math.max(0, length)).trim();
    const end = from + length + Number(opener.endsWith("{"));
    const heading =
      opener === "####" && end < text.length && !/^[^\p{L}\d]{0,4}\d(?!\d?[.):] +\D)/u.test(content);
    if (heading || isPlaceholder(content)) return [];
    const expression = opener.endsWith("{") && expressionAround(text, index, end, content);
    if (expression) return [expression];
    // A box is mathematics, where "5!" is no exclamation.
    return [{ start: index, end, content: content.replace(/^(\d+)!$/, "$1 factorial") }];
  });
}

/** The sentence after "the answer is" or "Answer:". */
export function phraseMarks(text: string): Mark[] {
  const matches = lastMatches(text, PHRASE);
  return matches.flatMap(({ 0: phrase, index }, place) => {
    if (/\b(?:if|whether|suppose|unless) (?:\w+ ){1,2}$/i.test(text.slice(Math.max(0, index - 30), index)))
      return [];
    const from = index + phrase.length;
    const rest = text.slice(from, Math.min(from + WINDOW, matches[place + 1]?.index ?? Infinity));
    const field = phrase.includes('"') && /^\s*"([^"]*)"/.exec(rest);
    if (field) return [{ start: index, end: text.length, content: field[1] ?? "" }];
    const content = sentences(rest).find((sentence) => /[\p{L}\p{N}]/u.test(sentence.replace(/^```\w*/, "")));
    return content ? [{ start: index, end: from + rest.indexOf(content) + content.length, content }] : [];
  });
}

/** The whole expression, where a box is only a part of one, as in `\sqrt{\boxed{9}}` or `\boxed{3} \times 10^6`. */
function expressionAround(text: string, start: number, end: number, content: string): Mark | undefined {
  const [lead, rest] = [text.slice(Math.max(0, start - 40), start), text.slice(end, end + 60)];
  const factor = FACTOR_BEFORE.exec(lead)?.[0];
  const before = factor ?? BEFORE_BOX.exec(lead)?.[0] ?? "";
  const after = (FACTOR_AFTER.exec(rest) ?? AFTER_BOX.exec(rest))?.[0] ?? "";
  if (before === "" && /^\}?$/.test(after)) return undefined;
  // In `1 + \boxed{2} = 3` the box fills a blank.
  if (/^[^\n$a-z]{0,20}=/i.test(text.slice(end + after.length, end + after.length + 21))) return undefined;
  const whole = `${before}${factor ? " × " : ""}${content}${after}`;
  return { start: start - before.length, end: end + after.length, content: whole };
}

function isPlaceholder(content: string): boolean {
  return content.length < 40 && PLACEHOLDER.test(content) && /^[\s.…]*$|answer/i.test(content);
}

function lastMatches(text: string, pattern: RegExp): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if (matches.push(match) > 64 * MAX_MARKS) matches.splice(0, matches.length - MAX_MARKS);
  }
  return matches.slice(-MAX_MARKS);
}

function closingBrace(text: string): number {
  let depth = 1;
  for (const { 0: brace, index } of text.matchAll(/\\.|[{}]/g)) {
    if (brace === "{") depth++;
    else if (brace === "}" && --depth === 0) return index;
  }
  return -1;
}
