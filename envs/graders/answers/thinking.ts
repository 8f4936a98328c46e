/** The last form is gpt-oss's, whose final channel ends its analysis. */
const THINKING_TAG =
  /<(\/?)(?:think|thinking|thought)>|\[(\/?)THINK\]|<\|channel\|>(?:analysis|(final))<\|message\|>/iy;

/** A completion without its private reasoning. `open` says that the reasoning never ends. */
export type Visible = { readonly text: string; readonly open: boolean };

/**
 * Removes a model's private reasoning. A block that is never closed runs to the end, and a closing tag with
 * no opener hides all that came before. `prefilled` says that the chat template has opened a block.
 */
export function withoutThinking(text: string, prefilled = false): Visible {
  let kept = "";
  let from = 0;
  let thinking = prefilled;
  for (const tag of tagsIn(text)) {
    const closes = isCloser(tag);
    if (!thinking) kept = closes ? "" : kept + text.slice(from, tag.index) + (tag.index > from ? "\n" : "");
    thinking = !closes;
    from = tag.index + tag[0].length;
  }
  return { text: (thinking ? kept : kept + text.slice(from)).trim(), open: thinking };
}

/** The stretch of a completion from where its reasoning first begins to where it last ends. */
export function thinkingIn(text: string, prefilled = false): string {
  const tags = [...tagsIn(text)];
  const [first, last] = [tags[0], tags.at(-1)];
  if (!first || !last) return prefilled ? text.trim() : "";
  const start = prefilled || isCloser(first) ? 0 : first.index;
  return text.slice(start, isCloser(last) ? last.index + last[0].length : undefined).trim();
}

function isCloser(tag: RegExpExecArray): boolean {
  return Boolean(tag[1] || tag[2] || tag[3]);
}

/** Searching for a first character is many times as fast as trying the pattern at each place of a long thought. */
function* tagsIn(text: string): Generator<RegExpExecArray> {
  let [angle, square] = [text.indexOf("<"), text.indexOf("[")];
  while (angle >= 0 || square >= 0) {
    const at = square < 0 || (angle >= 0 && angle < square) ? angle : square;
    THINKING_TAG.lastIndex = at;
    const tag = THINKING_TAG.exec(text);
    const isIndex = tag?.[0] === "[think]" && /[\w\])]/.test(text.charAt(at - 1));
    if (tag && !isIndex) yield tag;
    const next = at + (tag?.[0].length ?? 1);
    if (at === angle) angle = text.indexOf("<", next);
    else square = text.indexOf("[", next);
  }
}

export function stripThinking(text: string): string {
  return withoutThinking(text).text;
}
