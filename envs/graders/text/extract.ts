// This folder is frozen: it gains no rule for another spelling. Marked answers are found in ../answers.

import { finalSection, stripThinking } from "../answers/thinking.js";
import { boxMarks, type Mark, phraseMarks, tagMarks, WINDOW } from "./marks.js";
import { sentences } from "./sentences.js";

/** What a text commits to. `unclear` is an attempt that settles on nothing, such as "not 42" or "6 × 7". */
export type Reading<T> =
  { readonly kind: "answer"; readonly value: T } | { readonly kind: "none" | "unclear" | "hedged" };

/** Reads one kind of answer out of one statement. */
export interface Reader<T> {
  /** `marked` says that the statement was announced as the answer. */
  read(statement: string, marked: boolean): Reading<T>;
  same(a: T, b: T): boolean;
  /** Whether a sentence is an answer and nothing else. */
  isBare(sentence: string): boolean;
}

const NONE = { kind: "none" } as const;
const UNCLEAR = { kind: "unclear" } as const;
const HEDGED = { kind: "hedged" } as const;

/** How many sentences at the end may go by without an answer. */
const MAX_LOOKBACK = 4;
/** Marks further apart than this are steps of the working, and the later one stands. */
const NEARBY_CHARS = 300;

/** On a line of its own, such a word belongs to the next line. */
const LONE_LINK = /(?<=^|<answer>)[ \t]{0,8}(or|not)[ \t]{0,8}\r?\n\s{0,8}/gim;
const ALTERNATIVE =
  /\b(?:or|either|maybe|perhaps|possibly|alternatively|otherwise|(?:could|might|may|can) (?:also |just as well )?be)\b/i;
const OFFERS_ANOTHER =
  /^[\W_]{0,12}(?:(?:but|though|although) )?(?:(?:it|that|this|the answer) )?(?:or|maybe|perhaps|possibly|alternatively|otherwise|could|might|may)\b/i;
const CORRECTION =
  /\b(?:actually|no(?=[,.!]| wait)|make that|(?<!no |any )(?:mistake|error)|wrong|incorrect|correction|should be|instead|i mean|oops|sorry|scratch that|on second thoughts?)\b/i;
const MOVES_ON =
  /\b(?:wait|but|however|so|thus|therefore|hence|finally|final|total|step|correct(?:ed)?|re-?check\w*)\b/i;
const CONCLUDES = /^\W{0,4}(?:so|thus|therefore|hence|finally|in total|altogether)\b/i;
const STATES = /\b(?:is|are|be)(?: \W{0,3}[\p{Lu}\d][^\s]*){1,3}$/u;
const DENIES =
  /(?:\b(?:not|never|doubt|unlikely|no way|false(?= that))|n['’]t|≠|\\neq?)(?<!\b(?:no|a|without) doubt)(?: (?:be|equal|to|think|believe|that|the|it['’]s|it|is|answer))*[\s$*\\([]*$|\b(?:wrong|incorrect) $/i;
const RETRACTS =
  /^[\W_]{0,12}(?:(?:no|wait|but)\W+){0,2}(?:that|this|it|which)? ?(?:is|was|['’]s) (?:wrong|incorrect|not (?:right|correct|it|the answer))|^(?:no|nope|wrong)\W*$/i;
const COURTESY =
  /^[\W_]{0,4}(?:(?:i )?hope|let me know|feel free|thank|would you|do you|is there anything|happy to|good luck|done\W*$|q\.?e\.?d)/i;
const AFTERTHOUGHT =
  /^[\W_]{0,4}(?:(?:to |let['’]s |let me |we can |quick )?(?:double-)?(?:check|verify|verification)|note\b|confidence|source|explanation|reason|because|this is because|that['’]s because)/i;
const ASKS =
  /^\W{0,4}(?:compute|calculate|find|evaluate|determine|solve|what is|how (?:many|much))\b[^=:]*$|\b(?:what|how|which|who|when|where)\b[^?]{0,300}\?\W{0,4}$/i;

/**
 * Finds the one answer that a completion commits to: in `<answer>` tags, else in a box or after `####`, else
 * after "the answer is", else in its conclusion. The expected value has no say in which one that is.
 */
export function extract<T>(completion: string, reader: Reader<T>): Reading<T> {
  const text = finalSection(stripThinking(completion)).replace(LONE_LINK, "$1 ");
  const tags = tagMarks(text);
  if (tags.length === 0) return fromUntagged(text, reader, false);
  return fromMarks(text, tags, reader, (content) => fromUntagged(content, reader, true));
}

function fromUntagged<T>(text: string, reader: Reader<T>, marked: boolean): Reading<T> {
  const boxes = boxMarks(text);
  const lastBox = boxes.at(-1);
  const phrases = phraseMarks(text).filter((phrase) => {
    if (!lastBox) return !opensWorking(text, phrase);
    const between = text.slice(Math.max(lastBox.end, phrase.start - NEARBY_CHARS), phrase.start);
    return phrase.start >= lastBox.end && (CORRECTION.test(between) || /(?:final|correct) $/i.test(between));
  });
  const reading = fromMarks(text, [...boxes, ...phrases], reader, (content) => reader.read(content, true));
  return reading.kind === "none" && !lastBox ? fromProse(text, reader, marked) : reading;
}

/** "Answer:" often heads a whole worked solution, whose result comes at its end. */
function opensWorking(text: string, { content, end }: Mark): boolean {
  const rest = text.slice(end, end + WINDOW);
  if (!/\d/.test(rest)) return false;
  if (/^[\W_]*(?:first|step|let|to (?:find|solve)|we |1\. )/i.test(content)) return true;
  const wordy = /^\W*(?:[a-z']+ ){2}/i.test(content) || content.includes("=");
  return wordy && !AFTERTHOUGHT.test(rest.trimStart()) && !/^\s*\n\s*\n/.test(rest.slice(0, 40));
}

function fromMarks<T>(
  text: string,
  marks: readonly Mark[],
  reader: Reader<T>,
  read: (content: string) => Reading<T>,
): Reading<T> {
  const found = marks
    .map((mark) => ({ mark, reading: read(mark.content) }))
    .filter((m) => m.reading.kind !== "none");
  const last = found.at(-1);
  if (last?.reading.kind !== "answer") return last?.reading ?? NONE;
  const { value } = last.reading;
  const lead = text.slice(Math.max(0, last.mark.start - 60), last.mark.start);
  if (DENIES.test(lead)) return UNCLEAR;

  const rival = found.findLastIndex(
    (m) => m.reading.kind === "answer" && !reader.same(m.reading.value, value),
  );
  const [before, after] = [found[rival]?.mark, found[rival + 1]?.mark];
  if (before && after && !supersedes(text, before, after)) return HEDGED;
  const [, offered] = /([^\s$]+)[\s$,]+or[\s$*\\([]*$/i.exec(lead) ?? [];
  const other =
    offered && !before && !offered.includes("}") && !offered.includes(">") && reader.read(offered, true);
  if (other && other.kind === "answer" && !reader.same(other.value, value)) return HEDGED;
  return afterwards(text.slice(last.mark.end, last.mark.end + WINDOW), value, reader);
}

/** Whether a later mark replaces an earlier one, as a correction or a next step does, or stands beside it. */
function supersedes(text: string, earlier: Mark, later: Mark): boolean {
  const phrase = /^answer|^答/i.test(text.slice(earlier.start, earlier.start + 6));
  const from = phrase ? earlier.start : earlier.end;
  const gap = text.slice(Math.max(from, later.start - NEARBY_CHARS), Math.max(from, later.start));
  if (ALTERNATIVE.test(sentences(`${gap}…`).at(-1) ?? "") && !CORRECTION.test(gap)) return false;
  return later.start - earlier.end > NEARBY_CHARS || CORRECTION.test(gap) || MOVES_ON.test(gap);
}

/** Lets what follows an answer take it back, replace it or add a second one. */
function afterwards<T>(rest: string, value: T, reader: Reader<T>): Reading<T> {
  const following = sentences(rest).filter(
    (sentence) => /[\p{L}\p{N}]/u.test(sentence) && !COURTESY.test(sentence),
  );
  const turn = following.findIndex((sentence) => CORRECTION.test(sentence.slice(0, 40)));
  if (turn >= 0) {
    const revised = fromLastSentences(following.slice(turn), reader, false);
    if (revised.kind === "answer" || revised.kind === "hedged") return revised;
    if (following.slice(0, 2).some((sentence) => RETRACTS.test(sentence))) return UNCLEAR;
  }
  for (const [place, sentence] of following.slice(0, 2).entries()) {
    const offered = OFFERS_ANOTHER.test(sentence.replace(/^\w+ (?=or )/, "")) && sentence.length < 60;
    // On the mark's own line a lone word is its unit.
    const listed =
      place === 0 && (/^[ \t]*[\r\n,;/]/.test(rest) || /^\W*\d/.test(sentence)) && reader.isBare(sentence);
    const other = offered || listed ? reader.read(sentence, true) : NONE;
    if (other.kind === "hedged" || (other.kind === "answer" && !reader.same(other.value, value)))
      return HEDGED;
  }
  return { kind: "answer", value };
}

function fromProse<T>(text: string, reader: Reader<T>, marked: boolean): Reading<T> {
  const tail = sentences(text.slice(-WINDOW));
  const closing = tail.filter(
    (sentence) => /[\p{L}\p{N}]/u.test(sentence.replace(/^```\w*/, "")) && !COURTESY.test(sentence),
  );
  const first = text.length > WINDOW ? sentences(text.slice(0, 200))[0] : closing[0];
  if (
    first &&
    closing.length > 1 &&
    reader.isBare(first) &&
    !closing.some((s) => CONCLUDES.test(s)) &&
    !STATES.test(closing.at(-1)?.slice(-80) ?? "")
  ) {
    const lead = reader.read(first, true);
    const rest = text.slice(text.indexOf(first) + first.length).slice(0, WINDOW);
    if (lead.kind === "answer" && !reader.isBare(closing.at(-1) ?? ""))
      return afterwards(rest, lead.value, reader);
  }
  return fromLastSentences(closing, reader, marked && closing.length === 1);
}

function fromLastSentences<T>(all: readonly string[], reader: Reader<T>, marked: boolean): Reading<T> {
  // A check or a note at the end is not the conclusion, unless nothing else is.
  const aside = all.findLastIndex((sentence, index) => index > 0 && AFTERTHOUGHT.test(sentence));
  if (
    aside >= all.length - 2 &&
    aside > 0 &&
    !all.slice(aside).some((s) => CONCLUDES.test(s) || CORRECTION.test(s))
  ) {
    const earlier = fromLastSentences(all.slice(Math.max(0, aside - MAX_LOOKBACK), aside), reader, marked);
    if (earlier.kind !== "none") return earlier;
  }
  for (let index = all.length - 1; index >= Math.max(0, all.length - MAX_LOOKBACK); index--) {
    const sentence = all[index] ?? "";
    // The numbers in a repeated question are not an answer to it.
    if (ASKS.test(sentence.slice(-400))) return NONE;
    const reading = reader.read(sentence, marked);
    // A lone "No." takes a number back, but is itself an answer in words.
    const retracts = index > 0 && RETRACTS.test(sentence) && !/\d|[,;:] \w+ /.test(sentence.slice(8));
    if (retracts && (reading.kind === "none" || sentence.includes(" "))) return UNCLEAR;
    if (reading.kind === "none") continue;
    const previous = all[index - 1];
    if (reading.kind !== "answer" || previous === undefined || CORRECTION.test(sentence)) return reading;
    const listed = reader.isBare(sentence) && reader.isBare(previous);
    const other = listed || OFFERS_ANOTHER.test(sentence) ? reader.read(previous, false) : NONE;
    return other.kind === "answer" && !reader.same(other.value, reading.value) ? HEDGED : reading;
  }
  return NONE;
}
