import { findQuantities, type Quantity } from "../graders/text/quantity.js";
import { sentences } from "../graders/text/sentences.js";
import type { Fact } from "./notes.js";

/** With more wrong figures than this, a right one is luck and counts for nothing. */
const MAX_GUESSES = 3;
/** A sentence longer than this, far over the whole summary's limit, is cut short and counts as wrong. */
const MAX_SENTENCE_CHARS = 1000;
const CLAUSE_END = /[,;|](?!\d{3})|\b(?:and|but|while|plus)\b/g;
const DENIAL = /\b(?:not(?! (?:only|just|less|fewer)\b)|never)\b|n['’]t\b/;
const NEGATIVE =
  /\b(?:no(?! (?:less|fewer)\b|\.(?: of\b|:))|none|nobody|nothing|zero|failed to|unable to|cannot)\b/;
const BOUND =
  /(?:\b(?<!no |not )(?:fewer|less|more|greater) than|\b(?:over|under|nearly|almost|below|above|at (?:least|most)|up to|in excess of|half(?: of)?|twice)|[<>≤≥≠]) ?$/;
const BOUND_AFTER = /^(?:\+| or | (?:fewer|more|less)\b| \w+ or (?:fewer|more|less)\b)/;
/** These hold signs or figures, and say nothing of the notes. */
const FORM = /[-=]>|<\/?[a-z]+>|\bword count: ?\d+|\(\d+ words\)/g;
const DISOWNED = /\b(?:is|was|are|were) (?:false|wrong|untrue|incorrect|not (?:true|right|correct))\b/;
const CALLED_FALSE = new RegExp(`${DISOWNED.source}|\\((?:false|wrong|untrue|incorrect)\\)`);
const ITEM = "(?:fact|figure|point|highlight|item|number|total|metric|result|takeaway|bullet)";
const AFTER_LABEL = new RegExp(`(?:\\b${ITEM} |#)$`);
const COUNTS_ITEMS = new RegExp(`^ (?:[a-z]+ ){0,2}${ITEM}s\\b`);

type Mention = { readonly start: number; readonly end: number; readonly fact: Fact | undefined };
type Figure = Mention & { readonly kind: "figure" };
type Subject = Mention & { readonly kind: "subject" };

/**
 * The facts that the passages state truly, and how many of their claims are false. A figure that is given as a
 * bound is false, and so is a denial of a fact that leaves its figure out.
 */
export function readClaims(
  passages: readonly string[],
  facts: readonly Fact[],
): { readonly stated: readonly Fact[]; readonly wrong: number } {
  const stated = new Set<Fact>();
  let wrong = 0;
  for (const passage of passages) {
    let earlier: (Figure | Subject)[] = [];
    for (const sentence of sentences(passage)) {
      if (sentence.length > MAX_SENTENCE_CHARS) wrong++;
      const plain = sentence.slice(0, MAX_SENTENCE_CHARS).toLowerCase().replace(/[*_`]/g, "");
      const text = plain.replace(FORM, " ").replace(/ +/g, " ");
      const mentions = mentionsIn(text, facts);
      const claims = claimsIn(text, mentions, earlier);
      const denied = isQualified(text, mentions);
      for (const fact of denied ? Array<undefined>(Math.max(1, claims.length)).fill(undefined) : claims) {
        if (fact) stated.add(fact);
        else if (++wrong > MAX_GUESSES) return { stated: [], wrong };
      }
      earlier = mentions;
    }
  }
  return { stated: [...stated], wrong };
}

/** Every fact of the notes is exact and positive, so a sentence that bounds or negates one is false. */
function isQualified(text: string, mentions: readonly (Figure | Subject)[]): boolean {
  const bounded = ({ kind, start, end }: Figure | Subject): boolean =>
    kind === "figure" && (BOUND.test(text.slice(0, start)) || BOUND_AFTER.test(text.slice(end)));
  // With no figure at stake, another clause may deny something else: "and no problems were raised".
  const hasFigure = mentions.some(({ kind }) => kind === "figure");
  const scopes = hasFigure ? [text] : mentions.map(clausesOf(text)).map((clause) => text.slice(...clause));
  const negates = (scope: string): boolean => DENIAL.test(scope) || NEGATIVE.test(scope);
  return CALLED_FALSE.test(text) || scopes.some(negates) || mentions.some(bounded);
}

/** Gives a function that finds the clause around a mention. */
function clausesOf(text: string): (mention: Mention) => [from: number, to: number] {
  const ends = [...text.matchAll(CLAUSE_END)].map(({ index }) => index);
  return ({ start, end }) => [
    ends.findLast((at) => at < start) ?? 0,
    ends.find((at) => at >= end) ?? text.length,
  ];
}

/** For each figure of a sentence, the fact that it states truly, if it does. */
function claimsIn(
  text: string,
  mentions: readonly (Figure | Subject)[],
  earlier: readonly (Figure | Subject)[],
): (Fact | undefined)[] {
  const figures = mentions.filter((mention) => mention.kind === "figure");
  const subjects = mentions.filter((mention) => mention.kind === "subject");
  const inOrder = figures.length === subjects.length && /\brespectively\b/.test(text);
  // "Invoices were counted. The total was 412."
  const carried = mentions.length === 1 && earlier.length === 1 && earlier[0]?.kind === "subject";
  const clauseAround = clausesOf(text);
  return figures.map((figure, place) => {
    const [from, to] = clauseAround(figure);
    if (DENIAL.test(text.slice(from, figure.start)) || DISOWNED.test(text.slice(figure.end, to)))
      return undefined;
    const clause = mentions.filter(({ start }) => start >= from && start < to);
    const around = clause.length === 1 && figures.length === 1 ? mentions : clause;
    const subject = carried ? earlier[0] : inOrder ? subjects[place] : subjectOf(figure, around);
    return figure.fact === subject?.fact ? figure.fact : undefined;
  });
}

function mentionsIn(text: string, facts: readonly Fact[]): (Figure | Subject)[] {
  const subjects = facts.flatMap((fact) =>
    [...text.matchAll(new RegExp(`\\b${fact.subject.replace(/e?s$/, "")}(?:e?s|e)?\\b`, "g"))].map(
      ({ 0: word, index }): Subject => ({ kind: "subject", start: index, end: index + word.length, fact }),
    ),
  );
  const figures = findQuantities(text)
    .filter(
      (quantity) => subjects.some(({ start }) => start === quantity.end + 1) || !isAside(quantity, text),
    )
    .map(({ start, end, value }): Figure => {
      return { kind: "figure", start, end, fact: facts.find(({ figure }) => value?.equals(figure)) };
    });
  const mentions = [...figures, ...subjects].sort((a, b) => a.start - b.start);
  return mentions.filter((_, index) => !describesAnother(text, mentions, index));
}

/** "Patient" counts nothing in "641 patient scans", and nor does "patients" in "Scans of patients: 641". */
function describesAnother(text: string, mentions: readonly (Figure | Subject)[], index: number): boolean {
  const [before, own, after] = [mentions[index - 1], mentions[index], mentions[index + 1]];
  if (own?.kind !== "subject") return false;
  if (after?.kind === "subject" && text.slice(own.end - 1, after.start).match(/^[^s] $/)) return true;
  const linked =
    before?.kind === "subject" && /^[a-z ]* (?:to|for|of|by|from) $/.test(text.slice(before.end, own.start));
  return linked && text[own.end] === ":";
}

/** "Fact 1", "3 key figures" and "one of the busiest" claim nothing about the notes. */
function isAside({ start, end, value, spelled }: Quantity, text: string): boolean {
  if (!value?.lte(3)) return false;
  return spelled || AFTER_LABEL.test(text.slice(0, start)) || COUNTS_ITEMS.test(text.slice(end));
}

/** A lone figure belongs to the nearest subject. Several must take turns with their subjects. */
function subjectOf(figure: Figure, around: readonly (Figure | Subject)[]): Subject | undefined {
  const subjects = around.filter((mention) => mention.kind === "subject");
  if (around.length - subjects.length > 1) {
    const index = around.indexOf(figure);
    const partner = around[index % 2 === 0 ? index + 1 : index - 1];
    return partner?.kind === "subject" ? partner : undefined;
  }
  const distance = ({ start, end }: Subject): number =>
    Math.max(start - figure.end, figure.start - end + 0.5);
  return subjects.sort((a, b) => distance(a) - distance(b))[0];
}
