import { sentences } from "../graders/prose.js";
import { findQuantities } from "../graders/quantity.js";
import type { Fact } from "./notes.js";

/** With more wrong figures than this, a right one is luck and counts for nothing. */
const MAX_GUESSES = 3;
/** A sentence longer than this, far over the whole summary's limit, is cut short and counts as wrong. */
const MAX_SENTENCE_CHARS = 1000;
const CLAUSE_END = /[,;|](?!\d{3})|\b(?:and|but|while|plus)\b/g;
const DENIAL = /\b(?:not|never)\b|n['’]t\b/;

type Mention = { readonly start: number; readonly end: number; readonly fact: Fact | undefined };
type Figure = Mention & { readonly kind: "figure" };
type Subject = Mention & { readonly kind: "subject" };

/** How many facts the passages state truly. `all` also means that no figure is misplaced or invented. */
export function checkFacts(passages: readonly string[], facts: readonly Fact[]): "all" | "some" | "none" {
  const stated = new Set<Fact>();
  let wrong = 0;
  for (const sentence of passages.flatMap(sentences)) {
    if (sentence.length > MAX_SENTENCE_CHARS) wrong++;
    const text = sentence.slice(0, MAX_SENTENCE_CHARS).toLowerCase().replace(/[*_`]/g, "");
    const mentions = mentionsIn(text, facts);
    const figures = mentions.filter((mention) => mention.kind === "figure");
    const ends = [...text.matchAll(CLAUSE_END)].map((end) => end.index);
    for (const figure of figures) {
      const from = ends.findLast((end) => end < figure.start) ?? 0;
      const to = ends.find((end) => end >= figure.end) ?? text.length;
      const clause = mentions.filter(({ start }) => start >= from && start < to);
      const subject = subjectOf(figure, clause.length === 1 && figures.length === 1 ? mentions : clause);
      const denied = DENIAL.test(text.slice(from, figure.start));
      if (figure.fact && figure.fact === subject?.fact && !denied) stated.add(figure.fact);
      else if (++wrong > MAX_GUESSES) return "none";
    }
  }
  if (stated.size === 0) return "none";
  return stated.size === facts.length && wrong === 0 ? "all" : "some";
}

function mentionsIn(text: string, facts: readonly Fact[]): (Figure | Subject)[] {
  const figures = findQuantities(text)
    // "Three highlights" counts the bullets and claims nothing.
    .filter(({ spelled, value }) => !(spelled && value?.lte(3)))
    .map(({ start, end, value }): Figure => {
      return { kind: "figure", start, end, fact: facts.find(({ figure }) => value?.equals(figure)) };
    });
  const subjects = facts.flatMap((fact) =>
    [...text.matchAll(new RegExp(`\\b${fact.subject.replace(/e?s$/, "")}(?:e?s|e)?\\b`, "g"))].map(
      ({ 0: word, index }): Subject => ({ kind: "subject", start: index, end: index + word.length, fact }),
    ),
  );
  return [...figures, ...subjects].sort((a, b) => a.start - b.start);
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
