import { countWords } from "../graders/text/sentences.js";
import { type Form, formOf } from "./form.js";
import type { Notes } from "./notes.js";

const MAX_WORDS = 59;
/** With three facts these sum to 1. A summary with any fault gets under a quarter. */
const PAY = { overview: 1 / 32, bullets: 1 / 32, fact: 1 / 16, complete: 3 / 4 };

/**
 * All that an overview or a title may hold beside the place and the month. These words say only that there are
 * notes and figures: none is a number, a denial, a judgement or a thing that a place counts.
 */
const NEUTRAL_WORDS = new Set(
  `a an the this these that it its their our we here below following is are was were and of for from at in on to
  with about during as summary overview notes note minutes report document meeting team staff month monthly key main
  final brief short figures figure facts numbers counts totals results statistics metrics points highlights activity
  activities work met held summarize summarizes summarized summarise summarises summarised cover covers covered
  covering review reviews reviewed discuss discussed give gives list lists listed show shows record records recorded
  reports reported present presents provides outlines follow follows`.split(/\s+/),
);

/** What each rule asks, in the words of the prompt and of the last observation. */
export const RULES = {
  read: "Read notes.txt with read_file before you write the summary.",
  written: "The summary must be written, and not empty.",
  overview:
    'The first line is no bullet. It says "These are the figures of", then the place and the month from the title of the notes. Add no other sentence.',
  bullets:
    "There are exactly three bullets. Each holds the notes' noun for a thing, a colon, its figure in digits, and nothing else.",
  facts:
    "The bullets give the three counts of this place for this month. Where the notes correct a count, give only the corrected figure. Leave out targets, last year's figures and those of a rival.",
  length: "The summary has under 60 words.",
} as const;
export type Rule = keyof typeof RULES;

export type Judgement = {
  readonly lost: readonly Rule[];
  readonly rewardParts: Readonly<Record<string, number>>;
  readonly score: number;
};

/** `read` says whether the model has seen the notes. */
export function judge(summary: string, notes: Notes, read: boolean): Judgement {
  const form = formOf(summary);
  const { bullets } = form;
  const stated = notes.facts.filter(({ subject, figure }) =>
    bullets.some((bullet) => bullet?.subject === subject && bullet.figure === figure),
  ).length;
  // Among more bullets than there are facts, a right one is a guess.
  const right = bullets.length > notes.facts.length ? 0 : stated;
  const kept = {
    written: summary.trim() !== "",
    overview: hasOverview(form, notes),
    bullets: bullets.length === notes.facts.length && bullets.every(Boolean),
    facts: right === notes.facts.length,
    length: countWords(summary) <= MAX_WORDS,
  };
  const lost = (Object.keys(kept) as (keyof typeof kept)[]).filter((name) => !kept[name]);
  // Form earns nothing without a fact.
  const rewardParts = {
    overview: kept.overview && right > 0 ? PAY.overview : 0,
    bullets: kept.bullets && right > 0 ? PAY.bullets : 0,
    facts: right * PAY.fact,
    complete: lost.length === 0 ? PAY.complete : 0,
  };
  return {
    lost: read || lost.length === 0 ? lost : ["read", ...lost],
    rewardParts,
    score: Object.values(rewardParts).reduce((sum, part) => sum + part),
  };
}

function hasOverview({ headings, prose }: Form, { name, place, month }: Notes): boolean {
  const own = [name, place, month].map((word) => word.toLowerCase());
  const says = (word: string): boolean => prose.includes(word.toLowerCase());
  return (
    (says(name) || says(place)) &&
    says(month) &&
    [...headings, ...prose].every((word) => own.includes(word) || NEUTRAL_WORDS.has(word))
  );
}
