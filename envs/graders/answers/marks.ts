// Finds the one answer of a completion by its mark. It reads no words, so it is the same in every language.

export const ANSWER_FORMATS = ["tags", "boxed", "marked", "whole"] as const;

/** `marked` takes tags and boxes, and else a last line. `whole` takes the text with all its marks. */
export type AnswerFormat = (typeof ANSWER_FORMATS)[number];
type MarkFormat = Exclude<AnswerFormat, "whole">;

/** The marks that a prompt can ask for. */
export const MARKS = ["\\boxed{}", "<answer>", "####", "Answer:"] as const;
export type MarkName = (typeof MARKS)[number];

/** `start` and `end` take in the marker. A box that is never closed has no `content`. */
export type Mark = { readonly start: number; readonly end: number; readonly content: string | undefined };

const TAG = "<answer\\s{0,4}>";
const BOX = String.raw`\\(?:boxed|fbox)(?:\s{0,4}\{| (?=[^\s{]))`;
const OPENERS = {
  tags: new RegExp(TAG, "gi"),
  boxed: new RegExp(BOX, "g"),
  marked: new RegExp(`${TAG}|${BOX}`, "gi"),
};
const LINE_OPENERS = {
  "####": /(?<!#)####(?!#)/g,
  "Answer:": /^[ \t>#*_]{0,12}(?:final )?answer[*_]{0,3} ?[:：][*_]{0,3}(?= |$|[^*_])/gim,
};
/** A line's mark is sought this far from the end. */
const TAIL_CHARS = 4000;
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
export function* marksFromEnd(text: string, format: MarkFormat): Generator<Mark> {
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

/** `asked` is the mark that the task's own prompt asks for. If that is a line, it outranks an earlier box. */
export function lastMark(text: string, format: MarkFormat, asked?: MarkName): Mark | undefined {
  const enclosed: Mark | undefined = marksFromEnd(text, format).next().value;
  if (format !== "marked") return enclosed;
  const own = asked === "####" || asked === "Answer:" ? lineMark(text, asked) : undefined;
  if (own && own.start >= (enclosed?.end ?? 0)) return own;
  if (enclosed) return enclosed;
  return [lineMark(text, "Answer:"), lineMark(text, "####")].find(
    (line) => line?.end === text.trimEnd().length && (line.start === 0 || text[line.start - 1] === "\n"),
  );
}

/** What follows the last such opener on its line, or on the next when nothing does. */
function lineMark(text: string, name: keyof typeof LINE_OPENERS): Mark | undefined {
  const offset = text.length > TAIL_CHARS ? text.indexOf("\n", text.length - TAIL_CHARS) : 0;
  const opener = offset < 0 ? undefined : [...text.slice(offset).matchAll(LINE_OPENERS[name])].at(-1);
  if (!opener) return undefined;
  const [start, from] = [offset + opener.index, offset + opener.index + opener[0].length];
  const rest = /^\s*(?:(?:\$\$|\\\[)\s*\n.*\n\s*)?.*/.exec(text.slice(from))?.[0].trimEnd() ?? "";
  // The emphasis of `**Answer: 7**` ends after the value.
  const isEmphasised = /^[^*]*\*+[^*]+$/.test(opener[0]);
  const content = (isEmphasised ? rest.replace(/\*{1,3}(?=\.?$)/, "") : rest).trim();
  return content ? { start, end: from + rest.length, content } : undefined;
}

/**
 * The last mark joined with the boxes that stand beside it, for a task with several values. Between two of them
 * there may be punctuation, one word of any language, and a label such as `x =`, which stays with its value.
 * Until `missing` more boxes are found there may be two words, as in "cm and", or a heading.
 */
export function joinedMarks(text: string, format: MarkFormat, missing = 0): string | undefined {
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
