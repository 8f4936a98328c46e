import { BULLET, countWords, sentences } from "../graders/text/sentences.js";
import { checkFacts } from "./facts.js";
import type { Fact } from "./notes.js";

/** What each rule asks, in the words of the prompt and of the last observation. */
export const RULES = {
  written: "the file is written and not empty",
  overview: "an overview of one or two sentences",
  bullets: "exactly three bullet points",
  length: "under 60 words in all",
  facts: "the key facts of the notes, each figure beside its own subject, and no figure invented",
} as const;

export type RuleName = keyof typeof RULES;
export const RULE_NAMES = Object.keys(RULES) as RuleName[];

export type Review = {
  readonly lost: readonly RuleName[];
  /** The rules that earn their share. Form earns nothing in a summary with no true fact. */
  readonly paid: readonly RuleName[];
};

const MAX_WORDS = 59;
const MIN_OVERVIEW_WORDS = 3;
const MAX_LABEL_WORDS = 10;
/** The end of a sentence whose successor lacks its capital. */
const LOWER_CASE_BREAK = /(?<=[a-z]{3}[.!?])(?<!\b(?:etc|approx|incl|dept)\.) (?=[a-z])/;

export function reviewSummary(summary: string, facts: readonly Fact[]): Review {
  if (!summary.trim()) return { lost: RULE_NAMES, paid: [] };
  const { passages, bullets, overview, brief, short } = formOf(summary);
  const stated = checkFacts(passages, facts);
  const kept: Record<RuleName, boolean> = {
    written: true,
    overview: brief && countWords(overview) >= MIN_OVERVIEW_WORDS,
    bullets: bullets.length === 3 && bullets.every((bullet) => countWords(bullet) > 0),
    length: short,
    facts: stated === "all",
  };
  return {
    lost: RULE_NAMES.filter((name) => !kept[name]),
    paid: stated === "none" ? ["written"] : RULE_NAMES.filter((name) => kept[name]),
  };
}

/** A summary's parts, and how long they are. */
export type Form = {
  readonly passages: readonly string[];
  readonly bullets: readonly string[];
  readonly overview: string;
  /** Whether the overview has at most two sentences. */
  readonly brief: boolean;
  /** Whether the whole is within the limit on words. */
  readonly short: boolean;
};

export function formOf(summary: string): Form {
  const { bullets, prose, headings } = outline(summary);
  const passages = [...headings, ...prose, ...bullets];
  const overview = overviewOf(prose);
  const short = countWords(passages.join(" ")) <= MAX_WORDS;
  return { passages, bullets, overview: overview.join(" "), brief: overview.length <= 2, short };
}

/** The sentences of the prose, less a plain title above them and a lead-in such as "The key facts are:". */
function overviewOf(prose: readonly string[]): string[] {
  const all = prose.flatMap(sentences).flatMap((sentence) => sentence.split(LOWER_CASE_BREAK));
  const isLabel = (text: string | undefined, end: RegExp): boolean =>
    all.length > 2 && text !== undefined && countWords(text) <= MAX_LABEL_WORDS && end.test(text.slice(-4));
  if (isLabel(all.at(-1), /:\**$/)) all.pop();
  if (isLabel(all[0], /[\p{L})]$/u)) all.shift();
  return all;
}

type Outline = { readonly headings: string[]; readonly prose: string[]; readonly bullets: string[] };

/** Sorts Markdown into headings, paragraphs and bullets, and joins lines that were wrapped. */
function outline(summary: string): Outline {
  const parts: Outline = { headings: [], prose: [], bullets: [] };
  const lines = summary.split(/\r\n?|\n/);
  let open: string[] | undefined;
  for (const [index, line] of lines.entries()) {
    const text = line.trim();
    if (/^(?:```\w*|[-=*_]*)$/.test(text)) open = undefined;
    else if (BULLET.test(line)) {
      open = parts.bullets;
      open.push(line.replace(BULLET, ""));
    } else if (isHeading(text, lines[index + 1] ?? "")) {
      open = undefined;
      parts.headings.push(text);
    } else if (open && (open === parts.prose || /^(?:\s|[a-z\d])/.test(line))) {
      open.push(`${open.pop()} ${text}`);
    } else {
      open = parts.prose;
      open.push(text);
    }
  }
  return parts;
}

/** A short label such as `Key facts:` or `**Overview**` counts as a heading too. */
function isHeading(text: string, next: string): boolean {
  if (/^#{1,6}\s/.test(text) || /^={3,}\s*$/.test(next)) return true;
  const words = countWords(text);
  if (/^\*\*[^*.]+\*\*:?$/.test(text)) return words <= 8;
  return words <= 3 && /^[A-Z][^.!?]*$/.test(text);
}
