/** Of a longer question, this much of its start and of its end is read. */
const QUESTION_CHARS = 3000;
const SENTENCE_END = /[.?!] +(?=[A-ZÀ-Þ(Α-Я])|[。？\n]/g;
const REQUEST =
  /[?？求]|\b(?:find|compute|calculate|determine|evaluate|estimate|express|give|write|enter|round|convert|state|what|how m|answer)/i;

/** A question's text, and those of its sentences that ask for something. */
export type Question = { readonly text: string; readonly request: string };

export function questionOf(whole: string): Question {
  const isLong = whole.length > 2 * QUESTION_CHARS;
  const text = isLong ? `${whole.slice(0, QUESTION_CHARS)}\n${whole.slice(-QUESTION_CHARS)}` : whole;
  let request = "";
  for (let start = 0; start < text.length; ) {
    SENTENCE_END.lastIndex = start;
    const end = SENTENCE_END.test(text) ? SENTENCE_END.lastIndex : text.length;
    const sentence = text.slice(start, end);
    if (REQUEST.test(sentence)) request += sentence;
    start = end;
  }
  return { text, request: request || text };
}

/** The last match of a global pattern. A question says last what it wants. */
export function lastMatch(text: string, pattern: RegExp): RegExpExecArray | undefined {
  let last: RegExpExecArray | undefined;
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) last = match;
  return last;
}
