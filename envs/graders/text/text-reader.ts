import type { Reader, Reading } from "./extract.js";
import { plainText } from "./markup.js";
import { countWords, sentences } from "./sentences.js";
import { textKey } from "./text-key.js";

/** One answer: the statement as a whole, then ever smaller cuts of it that hold the same claim. */
export type Phrasings = readonly string[];

const OPENER =
  /^(?:(?:so|thus|therefore|hence|well|ok|okay|sure|actually|wait|finally|clearly|obviously|definitely|probably|maybe|perhaps|or|in conclusion|in short|of course|i (?:think|believe|guess|mean|choose|pick|would say|conclude)(?: that)?|i'd say|option|choice)\b[,:]? |(?:no|oops|sorry), (?=wait|actually|i mean)|(?:a|result|output|solution|conclusion): )+/i;
const PREMISE = /^(?:because|since|as|after|given|based on|according to|by) [^,]{1,200}, /i;
/** The space tells "Paris [1]" from "items[1]". */
const CITATION = /(?<=\p{L}{3}) \[\^?\d\](?=\.?$)/u;
const BEFORE_GLOSS = /^(.+?) \((?!and |not )(?=[^()]*\b[a-z]{2})[^(), ]+ [^(),]+\)[.!]?$/;
const OPTION_LETTER = /^\(?([A-H])[).:] (?!\(?[A-H]\b)(?!.* \(?[A-H][).] )\S/;
const EXPLANATION =
  /,? (?:because|since|given that|due to)\b|, (?:as(?! well)|which|who|where|with|so)\b| [–—-] |—|; /i;
const TURN = /(?:,? (?:so|but|therefore|thus|hence),? |; |, (?=it(?:'s| is) ))(?!not\b)/gi;
const RANKS = /\b(?:\w{2,}est|most|first|last|only|answer|capital)\b/;
const CONTRAST = /,? \(?(?:and |but )?(?:not|rather than|instead of) (?!really|sure)/i;
const OFFERS =
  /\b(?:or|either|maybe|perhaps|possibly|alternatively|could (?:also )?be|might (?:also )?be)\b/i;
const DENIES = /\b(?:not|never|neither|nor|wrong|incorrect|cannot|unlikely|doubt)\b|n't\b/i;
const UNSETTLES =
  /^.{0,12}\b(?:or|maybe|perhaps|possibly)\b|, or\b|\b(?:is|be) (?:wrong|incorrect|not the answer)\b/i;
const COPULA =
  /^(.{0,200}?)(?: (?:is|are|was|were|(?:will|would|must|should) be|(?:falls|lands) on)\b(?: (?:called|named|known as)(?= ))?:?|(?<=\b(?:it|that))'s|:) (.+)$/i;
const FILLER =
  /^(?:let|ok|okay|sure|hmm|well|step|first|here|good|great|right|alright|certainly|i|we|wait|solution|thinking)\b/i;
const CONTINUES = /^(?:it|its|this|that|he|she|they|there|the city|many|some)\b/i;
const POLAR = /^(yes|no|true|false)\b[,.!:]? (.*)$/i;
const LINKING = new Set("the a an of in on at to for is has have will must one who that it".split(" "));

/** `length` is how many words an answer has. It only tells a bare answer from a sentence. */
export function textReader(length: number, question: string): Reader<Phrasings> {
  return {
    read: (statement, marked) => readText(statement, marked, length, question),
    same: (a, b) => a.some((x) => b.some((y) => textKey(x) === textKey(y))),
    isBare(sentence) {
      const text = plainText(sentence);
      const label = /:$/.test(text) || sentence.startsWith("#") || FILLER.test(text) || COPULA.test(text);
      return !label && countWords(text) <= length + 1;
    },
  };
}

function readText(statement: string, marked: boolean, length: number, question: string): Reading<Phrasings> {
  let text = plainText(statement);
  if (!text) return { kind: "none" };
  const phrasings = [text];
  const cut = (shorter: string | undefined): void => {
    if (!shorter?.trim() || shorter.trim() === text) return;
    text = shorter.trim();
    phrasings.push(text);
  };
  cut(text.replace(CITATION, ""));
  cut(text.replace(OPENER, "").replace(PREMISE, ""));
  if (!marked) cut(conclusionOf(text));
  cut(beforeReason(text));
  cut(beforeContrast(text));
  // A choice stays whole, so that it equals none of its parts.
  if (OFFERS.test(text)) return { kind: "answer", value: phrasings };
  cut(yesOrNoOf(text));
  cut(BEFORE_GLOSS.exec(text)?.[1]);
  cut(OPTION_LETTER.exec(text)?.[1]);
  const claim = boldOf(statement, text) ?? claimOf(text, question);
  // "It lies on the Seine" goes on about an answer given earlier.
  if (!marked && CONTINUES.test(text) && countWords(claim ?? text) > length + 1) return { kind: "none" };
  cut(claim);
  cut(text.replace(OPENER, "").replace(/^(?:on|in|at) /i, ""));
  return { kind: "answer", value: phrasings };
}

/** The last clause of "Today is Sunday, so it will be Tuesday". */
function conclusionOf(text: string): string | undefined {
  const turn = POLAR.test(text) || OFFERS.test(text) ? undefined : [...text.matchAll(TURN)].at(-1);
  if (!turn) return undefined;
  const clause = text.slice(turn.index + turn[0].length);
  return COPULA.test(clause) || (/^not /i.test(text) && turn[0].includes("but")) ? clause : undefined;
}

/** A reason is a clause; "Paris - Lyon" and "Paris; Lyon" are two answers. */
function beforeReason(text: string): string | undefined {
  const start = text.search(EXPLANATION);
  const reason = start > 0 ? text.slice(start) : "";
  return countWords(reason) > 2 && !UNSETTLES.test(reason) ? text.slice(0, start) : undefined;
}

/** "Paris" of "Paris, not Lyon". */
function beforeContrast(text: string): string | undefined {
  const kept = text.slice(0, Math.max(0, text.search(CONTRAST)));
  return /\b(?:is|are|was|were|be)$/.test(kept) ? undefined : kept;
}

/** "Yes" of "Yes, he can", unless the rest holds a second verdict. */
function yesOrNoOf(text: string): string | undefined {
  const [, verdict, rest = ""] = POLAR.exec(text) ?? [];
  const second = /\b(?:yes|true|false)\b|\bno\W*$/i.test(rest.replace(/\b(?:is|it's) (?:true|false)/, ""));
  return countWords(rest) >= 2 && !second && /^\w+[,.!:]/.test(text) ? verdict : undefined;
}

/** The one bold phrase that ends a sentence of plain words. */
function boldOf(statement: string, text: string): string | undefined {
  const [, lead, bold] = /^([^*,/]+ )\*\*([^*]+)\*\*\W*$/.exec(statement) ?? [];
  if (!lead || !bold || DENIES.test(lead) || /\b(?:and|than|before|after|but|except) $/.test(lead))
    return undefined;
  return countWords(lead) > 1 && text.includes(plainText(bold)) ? plainText(bold) : undefined;
}

/** The one side of a sentence that names the answer: "The capital is Paris", "Paris is the capital". */
function claimOf(text: string, question: string): string | undefined {
  const [, subject, predicate] = COPULA.exec(text) ?? [];
  if (subject === undefined || predicate === undefined) return actorOf(text, question);
  if (DENIES.test(subject) && !/\b(?:who|that|which)\b/.test(subject)) return undefined;
  if (/^(?:if|whether|suppose|unless)\b/i.test(subject)) return undefined;
  const pronoun = /^(?:it|that|this|he|she|they)$/i.test(subject);
  const describes = /^(?:the|my|our|your|its|correct|right|\w+'s)\b/.test(predicate) && !pronoun;
  const named = /^the [A-Z]/.test(predicate) || (/^the [a-z]/i.test(subject) && !/^The [A-Z]/.test(subject));
  const ranked =
    RANKS.test(predicate) && !RANKS.test(subject) && /^(?:the [a-z]|[a-z]+est\W*$)/.test(predicate);
  if ((describes && !named) || (ranked && !pronoun && !/\b(?:of|to)\b/.test(subject)))
    return DENIES.test(predicate) ? undefined : subject;
  // "Carol is first" answers "Who is first?", and "Bob is a knight" answers "What is Bob?".
  return (/\bwho\b|\bwhich\b/i.test(question) && actorOf(text, question)) || predicate;
}

/** The subject of a sentence whose other words all come from the question: "Alice owns the zebra". */
function actorOf(text: string, question: string): string | undefined {
  const [, actor, rest] = /^((?:\p{Lu}[\p{L}'-]{0,30} ){1,4})(\p{Ll}.*)$/u.exec(text) ?? [];
  if (!actor || !rest || actor === "No " || DENIES.test(rest) || /^(?:and|then|before|after)\b/.test(rest))
    return undefined;
  const stems = (source: string): string[] =>
    (source.toLowerCase().match(/[\p{L}\d]+/gu) ?? []).map((w) => w.slice(0, 4));
  const asking = sentences(question.slice(-2000)).findLast((sentence) => sentence.includes("?"));
  const asked = new Set(stems(asking ?? ""));
  const own = stems(rest).filter((stem) => !LINKING.has(stem));
  return own.length > 0 && own.every((stem) => asked.has(stem)) ? actor : undefined;
}
