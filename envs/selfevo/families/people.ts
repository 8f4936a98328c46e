import type { Random } from "../../core/random.js";
import { readRows } from "../../graders/answers/lists.js";

const NAMES =
  `Ada Amir Ann Ben Bea Carl Cleo Dan Dina Eli Emma Eva Finn Fay Gus Gina Hugo Hana Ian Ida Ivan Jack Jade
  Jon Kai Kate Kim Leo Lily Luis Lena Mia Milo Mona Ned Nina Noah Omar Olga Otto Paul Pia Quinn Raj Rita Rosa Sam Sara
  Sven Tom Tara Theo Uma Vera Vic Wes Wanda Xena Yara Yuri Zoe Zack Ravi Mei`.split(/\s+/);

/** Up to 64 different first names. */
export function people(random: Random, count: number): string[] {
  return random.sample(NAMES, count);
}

/**
 * The places in `names` of the names that an answer lists, or nothing if it has another word or a name twice.
 * `labels` are the words that may lead the list.
 */
export function namesIn(
  answer: string,
  names: readonly string[],
  labels: readonly string[],
): number[] | undefined {
  const known = names.map((name) => name.toLowerCase());
  const words = readRows(answer, undefined, labels)
    .flat()
    .join(" ")
    .replace(/\\[a-z]+/g, " ")
    .match(/\p{L}+/gu);
  const places = (words ?? []).map((word) => known.indexOf(word));
  const isList = places.length > 0 && !places.includes(-1) && new Set(places).size === places.length;
  return isList ? places : undefined;
}
