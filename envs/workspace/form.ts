// Reads a summary. Nothing here interprets English: a line has one of a few shapes, or it breaks the form.

import type { Fact } from "./notes.js";

const BULLET = /^(?:[-*+–—] |[•·] ?|[1-3][.)] )/;
/** A blank line, a rule or a code fence. */
const LAYOUT = /^(?:[-=*_ ]*|```(?:markdown|md|text)?)$/;
/** Between two digits such a mark stays, since `4*12` is not 412. */
const EMPHASIS = /(?<!\d)[*_`]+|[*_`]+(?![\d*_`])/g;
const SUBJECT = "(?<subject>[a-z]+)";
const FIGURE = String.raw`(?<figure>[1-9]\d{0,2}(?:[, ]\d{3})+|[1-9]\d*)`;
/** A hyphen that touches the figure would be a minus sign. */
const LINK = "(?: ?[:=—] ?| ?[-–,] | )";
const CLAIMS = [`${SUBJECT}${LINK}${FIGURE}`, `${FIGURE}${LINK}${SUBJECT}`, `${SUBJECT} \\(${FIGURE}\\)`].map(
  (shape) => new RegExp(`^${shape}[.,;]?$`),
);
const BETWEEN_WORDS = /['’]s\b|[ .,:;#|()"“”—–-]/;

export type Form = {
  /** What each bullet states. One that is not just a subject and a figure states nothing. */
  readonly bullets: readonly (Fact | undefined)[];
  /** The words of the headings, in lower case. */
  readonly headings: readonly string[];
  /** The words of all other lines. */
  readonly prose: readonly string[];
};

export function formOf(summary: string): Form {
  const lines = summary
    .toLowerCase()
    .split(/[\r\n]/)
    .map((line) => line.replace(/\s+/g, " ").trim())
    .filter((line) => !LAYOUT.test(line));
  const others = lines.filter((line) => !BULLET.test(line));
  return {
    bullets: lines.filter((line) => BULLET.test(line)).map((line) => claimOf(line.replace(BULLET, ""))),
    headings: others.filter((line) => line.startsWith("#")).flatMap(wordsOf),
    prose: others.filter((line) => !line.startsWith("#")).flatMap(wordsOf),
  };
}

function claimOf(bullet: string): Fact | undefined {
  const plain = bullet.replace(EMPHASIS, "");
  const { subject, figure } = CLAIMS.map((shape) => shape.exec(plain)).find(Boolean)?.groups ?? {};
  return subject && figure ? { subject, figure: Number(figure.replace(/\D/g, "")) } : undefined;
}

function wordsOf(line: string): string[] {
  return line.replace(EMPHASIS, "").split(BETWEEN_WORDS).filter(Boolean);
}
