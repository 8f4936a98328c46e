// Finds the one answer of a completion by its mark. It reads no words, so it is the same in every language.

export const ANSWER_FORMATS = ["tags", "boxed", "marked"] as const;

/** `marked` takes both tags and boxes. */
export type AnswerFormat = (typeof ANSWER_FORMATS)[number];

/** `start` and `end` take in the marker. A box that is never closed has no `content`. */
export type Mark = { readonly start: number; readonly end: number; readonly content: string | undefined };

const TAG = "<answer\\s{0,4}>";
const BOX = String.raw`\\(?:boxed|fbox)(?:\s{0,4}\{| (?=[^\s{]))`;
const OPENERS = {
  tags: new RegExp(TAG, "gi"),
  boxed: new RegExp(BOX, "g"),
  marked: new RegExp(`${TAG}|${BOX}`, "gi"),
};
const TAG_END = /<\/answer\s{0,4}>/i;

/** No list of answers is longer. It bounds the work on a text that is all boxes. */
const MAX_JOINED = 200;
const LABEL = /(?<![\w\\])(\\?[A-Za-z]{1,10}(?:_\{?\w{1,8}\}?)?(?:\([a-z]\))?)\s{0,4}=[\s$]{0,4}$/;
const LAYOUT =
  /\^\{?\\circ|\\(?:q?quad|cup|text\w{0,2}|[()[\],;!% \\])|\n *(?:-|\d\d?[.)]) |[\s$,;:.*&{}°，、：∪]/g;
const HEADING = /[:：]|\n\*\*\p{L}+\*\*/u;
/** A box that holds only this is a picture of a box. */
const BLANK = /^(?:\\(?:q?quad|text|[lc]?dots|[,;! ])|[\s{}…]|\.\.\.){0,20}$/;

/** The marks that are not empty, from the last to the first. Of two that nest, the inner one is the later. */
export function* marksFromEnd(text: string, format: AnswerFormat): Generator<Mark> {
  let nextTag = text.length;
  for (const { 0: opener, index: start } of [...text.matchAll(OPENERS[format])].reverse()) {
    const from = start + opener.length;
    const isTag = opener.startsWith("<");
    const mark = isTag ? tagAt(text, start, from, nextTag) : boxAt(text, start, from, opener.endsWith("{"));
    if (isTag) nextTag = start;
    if (mark.content === undefined || !BLANK.test(mark.content)) yield mark;
  }
}

/** The last tag may lack its closer, which samplers drop when it is the stop sequence. */
function tagAt(text: string, start: number, from: number, nextTag: number): Mark {
  const rest = text.slice(from, nextTag);
  const closer = TAG_END.exec(rest);
  if (!closer) return { start, end: nextTag, content: nextTag === text.length ? rest.trim() : "" };
  const end = from + closer.index + closer[0].length;
  return { start, end, content: rest.slice(0, closer.index).trim() };
}

function boxAt(text: string, start: number, from: number, braced: boolean): Mark {
  if (!braced) {
    const content = /^[^\s$]*/.exec(text.slice(from))?.[0] ?? "";
    return { start, end: from + content.length, content };
  }
  for (let at = from, depth = 1; at < text.length; at++) {
    const character = text[at];
    if (character === "\\") at++;
    else if (character === "{") depth++;
    else if (character === "}" && --depth === 0) {
      return { start, end: at + 1, content: text.slice(from, at).trim() };
    }
  }
  return { start, end: text.length, content: undefined };
}

export function lastMark(text: string, format: AnswerFormat): Mark | undefined {
  return marksFromEnd(text, format).next().value;
}

/**
 * The last mark joined with the boxes that stand beside it, for a task with several values. Between two of them
 * there may be punctuation, one word of any language, and a label such as `x =`, which stays with its value.
 * Until `missing` more boxes are found there may be two words, as in "cm and", or a heading.
 */
export function joinedMarks(text: string, format: AnswerFormat, missing = 0): string | undefined {
  const values: string[] = [];
  let laterStart: number | undefined;
  for (const { start, end, content } of marksFromEnd(text, format)) {
    if (content === undefined || values.length === MAX_JOINED) break;
    const isSought = values.length <= missing;
    if (laterStart !== undefined && (text[start] === "<" || !isJoint(text, end, laterStart, isSought))) break;
    const label = LABEL.exec(text.slice(Math.max(0, start - 40), start));
    values.unshift(label ? `${label[1]} = ${content}` : content);
    laterStart = start - (label?.[0].length ?? 0);
  }
  return values.length > 1 ? values.join(", ") : undefined;
}

function isJoint(text: string, from: number, to: number, isSought: boolean): boolean {
  if (to < from || to - from > 60 || (!isSought && HEADING.test(text.slice(from, to)))) return false;
  const between = text.slice(from, to).replace(LAYOUT, " ").trim().split(/ +/);
  return between.length <= (isSought ? 2 : 1) && between.every((word) => /^\p{L}{0,12}$/u.test(word));
}
