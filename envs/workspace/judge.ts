import { readClaims } from "./facts.js";
import { formOf } from "./form.js";
import { type Notes, namesPlace } from "./notes.js";

/** What each rule pays, and each of the three facts. Losing any one leaves the task unsolved. */
const SHARE = 1 / 8;
const MIN_OVERVIEW_WORDS = 4;

/** What each rule asks, in the words of the prompt and of the last observation. */
export const RULES = {
  read: "notes.txt is read with read_file before the summary is written",
  written: "the file is written and not empty",
  overview: "an overview of one or two sentences that names the place whose notes these are",
  bullets: "exactly three bullet points, each with one figure of the notes and what it counts",
  length: "under 60 words in all",
  facts: "all three figures of the notes",
  truth: "no figure invented, rounded or misplaced, and no fact denied",
} as const;
export type Rule = keyof typeof RULES;

export type Judgement = {
  readonly lost: readonly Rule[];
  readonly rewardParts: Readonly<Record<string, number>>;
  readonly score: number;
  /** Explains a score that is lower than the rules lost would suggest. */
  readonly remark?: string;
};

/** `read` says whether the model has seen the notes. */
export function judge(summary: string, notes: Notes, read: boolean): Judgement {
  const { passages, bullets, overview, short, brief } = formOf(summary);
  const { stated, wrong } = readClaims(passages, notes.facts);
  const ownFacts = bullets.slice(0, 4).map((bullet) => readClaims([bullet], notes.facts).stated);
  const written = summary.trim() !== "";
  const kept = {
    written,
    overview: brief && distinctWords(overview) >= MIN_OVERVIEW_WORDS && namesPlace(overview, notes),
    bullets:
      ownFacts.length === 3 &&
      ownFacts.every(({ length }) => length === 1) &&
      new Set(ownFacts.flat()).size === 3,
    length: written && short,
    facts: stated.length === notes.facts.length,
    truth: written && wrong === 0,
  };
  // Form earns nothing in a summary with no true fact, and no fact earns anything beside a false one.
  const earned = (name: keyof typeof kept): number => {
    if (name === "facts") return kept.truth ? stated.length : 0;
    return Number(kept[name] && (name === "written" || stated.length > 0));
  };
  const names = Object.keys(kept) as (keyof typeof kept)[];
  const lost = names.filter((name) => !kept[name]);
  return {
    lost: read || lost.length === 0 ? lost : ["read", ...lost],
    rewardParts: Object.fromEntries(names.map((name) => [name, SHARE * earned(name)])),
    score: SHARE * names.reduce((sum, name) => sum + earned(name), 0),
    remark: written ? remarkOn(stated.length, wrong) : undefined,
  };
}

function remarkOn(stated: number, wrong: number): string | undefined {
  if (stated === 0) return "A summary with no true fact earns nothing for its form.";
  return wrong > 0 ? "Beside a false statement, the true facts earn nothing." : undefined;
}

function distinctWords(text: string): number {
  return new Set(text.toLowerCase().match(/\p{L}+/gu)).size;
}
