import { BULLET, countWords, sentences } from "../graders/text/sentences.js";

const MAX_WORDS = 59;
const MAX_LABEL_WORDS = 10;
/** The end of a sentence whose successor lacks its capital. */
const LOWER_CASE_BREAK = /(?<=[a-z]{3}[.!?])(?<!\b(?:etc|approx|incl|dept)\.) (?=[a-z])/;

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
