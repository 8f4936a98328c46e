import { plainText } from "./markup.js";

/** Words, numbers with their sign, and the symbols that carry meaning, as in "C++" or "x < y". */
const TOKEN =
  /(?<![\p{L}\d])-?\.?\d+(?:\.\d+)*|\d+(?:\.\d+)*|[\p{L}\p{M}]+|(?<=\b\p{L})-(?=$| \S|\p{L}\b)|(?<=^\p{L}{2})-$|(?<=\b\p{L} )-|(?<=\d ?)-(?= ?\d)|[^\s.,;:!?'"_\-–—。、\p{Extended_Pictographic}]/gu;
const WRAPPED = /^(?:[([{]([^()[\]{}]*)[)\]}]|(\w)\))$/;
const ARTICLE = /\b[Tt]he (?=\S)|(?:^An?|\ban?) (?!(?:and|or|then)\b)(?=\p{L}{2})/gu;
const JOINER = /\b(?:and|then|followed by)\b|&|-+>|=>|→/g;

/** Keeps what tells two texts apart, and drops case, spacing, articles, accents, punctuation and markup. */
export function textKey(text: string): string {
  const plain = plainText(text).replace(/^[-•] (?=\p{L})/u, "");
  const core = plain.replace(/(?<![.!\s])[.!\s]+$/, "").replace(WRAPPED, "$1$2");
  const cased = core === core.toUpperCase() ? core.replace(/^THE /, "") : core;
  const tokens = cased
    .replace(ARTICLE, "")
    .toLowerCase()
    .replace(JOINER, " ")
    .replaceAll("ß", "ss")
    .normalize("NFD")
    .replace(/(?<=[a-z])[\u0300-\u036f]+/g, "")
    .match(TOKEN);
  // A text that is all punctuation, or is itself an article, has nothing to forgive but spacing.
  if (!tokens) return text.replace(/\s+/g, "").toLowerCase();
  // Neighbouring numbers stay apart, so that "1, 23" differs from "12, 3".
  return tokens
    .map((token, i) => (/^\.?\d/.test(token) && /\d$/.test(tokens[i - 1] ?? "") ? ` ${token}` : token))
    .join("");
}
