import Fraction from "fraction.js";

const SMALL = (
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen " +
  "seventeen eighteen nineteen"
).split(" ");
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const PARTS = new Map(
  Object.entries({
    half: 2,
    halve: 2,
    third: 3,
    quarter: 4,
    fourth: 4,
    fifth: 5,
    sixth: 6,
    eighth: 8,
    tenth: 10,
  }),
);

/** Words that multiply the number before them. */
export const SCALES: ReadonlyMap<string, bigint> = new Map(
  Object.entries({
    dozen: 12n,
    hundred: 100n,
    thousand: 10n ** 3n,
    lakh: 10n ** 5n,
    million: 10n ** 6n,
    crore: 10n ** 7n,
    billion: 10n ** 9n,
    trillion: 10n ** 12n,
  }),
);

const DIGIT = `(?:${SMALL.slice(0, 10).join("|")})\\b`;
const BELOW_100 = `(?:(?:${TENS.join("|")})(?:[- ]${DIGIT})?|${SMALL.join("|")})\\b`;
const SCALE = `(?:${[...SCALES.keys()].join("|")})\\b`;
const WHOLE = `(?:${BELOW_100}|a(?= ${SCALE}))(?:[- ]${SCALE}(?:(?:,? | and |-)${BELOW_100})?){0,8}`;
// "Three quarters" may be coins, so a plural part needs its hyphen or nothing after it.
const PART = `(?:half|halves|(?:third|quarter|fourth|fifth|sixth|eighth|tenth)s?)\\b`;

/** The source of a pattern for a number in English words. */
export const NUMBER_WORDS =
  `\\b(?:(?:${WHOLE} and )?(?:a|${DIGIT})(?:-${PART}| ${PART}(?! (?!of)[a-z]))` +
  `|${WHOLE}(?: point(?: ${DIGIT}){1,20}| and a half\\b)?|half\\b)`;

/** The value of a match of `NUMBER_WORDS`. */
export function valueOfWords(phrase: string): Fraction {
  const words = phrase.split(/[-, ]+/);
  const denominator = PARTS.get(words.at(-1)?.replace(/s$/, "") ?? "");
  if (denominator) {
    const numerator = words.length > 1 ? wholeOf(words.slice(-2, -1)) : 1n;
    return new Fraction(numerator, BigInt(denominator)).add(wholeOf(words.slice(0, -2)));
  }
  const point = words.indexOf("point");
  if (point < 0) return new Fraction(wholeOf(words));
  const decimals = words.slice(point + 1).map((word) => SMALL.indexOf(word));
  return new Fraction(`${wholeOf(words.slice(0, point))}.${decimals.join("")}`);
}

function wholeOf(words: readonly string[]): bigint {
  let total = 0n;
  let group = 0n;
  for (const word of words) {
    const scale = SCALES.get(word);
    if (scale && scale <= 100n) group *= scale;
    else if (scale) [total, group] = [total + group * scale, 0n];
    else if (TENS.includes(word)) group += BigInt(20 + 10 * TENS.indexOf(word));
    else if (word !== "and") group += BigInt(word === "a" ? 1 : SMALL.indexOf(word));
  }
  return total + group;
}
