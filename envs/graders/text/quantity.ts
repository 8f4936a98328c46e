import Fraction from "fraction.js";
import { NUMBER_WORDS, SCALES, valueOfWords } from "./number-words.js";

/** A number as it stands in a text, with its sign, currency and scale. */
export type Quantity = {
  readonly start: number;
  readonly end: number;
  /** Absent for what only looks like a number, such as 0/0 or 1.2.3. */
  readonly value: Fraction | undefined;
  /** The currency sign before it, or else the word after it. */
  readonly unit: string;
  readonly spelled: boolean;
};

const MAX_DIGITS = 4300;
const MAX_EXPONENT = 1000;
const SHORT_SCALES = new Map(
  Object.entries({ k: "thousand", m: "million", mn: "million", b: "billion", bn: "billion" }),
);

const CURRENCY = "(?:(?:us|[ac])?[$€£¥₹]|(?:usd|eur|gbp|rs\\.?)(?= ?\\d))";
const DIGITS = String.raw`(?:[1-9]\d{0,2}(?:[ '_]\d{3})+(?![\d/])(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+)`;
const QUANTITY = new RegExp(
  String.raw`(?<![a-z\d_]|[\d.]\.)(?<sign>[-+]|(?:minus|negative) )?(?:(?<currency>${CURRENCY}) ?(?<late>-)?)?` +
    String.raw`(?:(?:(?<mixed>\d{1,9})(?: | and |-)(?=\d{1,3}\/\d))?` +
    String.raw`(?:10\^\(?(?<power>[-+]?\d+)\)?|(?<digits>${DIGITS})(?<repeat>\.?\(\d{1,50}\)|\.\.\.)?` +
    String.raw`(?:e(?<e>[-+]?\d+)| ?[×x*] ?10(?:\^|\*\*) ?(?:\((?<bracketed>[-+]?\d+)\)|(?<exponent>[-+]?\d+)))?)` +
    String.raw`(?:(?: ?\/ ?| over (?=\d+(?:\W*$)))(?<below>-?${DIGITS}))?(?<half> and a half\b)?|(?<words>${NUMBER_WORDS}))` +
    String.raw`(?: ?(?<percent>%|per ?cent\b)|(?<scales>(?:[ -]?(?:${[...SCALES.keys()].join("|")})s?\b){1,2})` +
    String.raw`|(?<short>k|mn?| ?bn|b)\b(?![/^]))?`,
  "g",
);
const UNIT = /\^?°[ ]?[cf]?\b|\^?°|[ -]?([a-z]+)/y;

/** Finds the numbers in a text that is in lower case and free of markup. */
export function findQuantities(text: string): Quantity[] {
  const found: Quantity[] = [];
  QUANTITY.lastIndex = 0;
  for (let match = QUANTITY.exec(text); match; match = QUANTITY.exec(text)) {
    const parts: Parts = match.groups ?? {};
    // With no currency sign, "5m" is a length and "5b" is algebra.
    const bare = /^[mb]$/.test(parts.short ?? "") && !parts.currency;
    const end = match.index + match[0].length - Number(bare);
    UNIT.lastIndex = end;
    const unit = parts.currency ?? UNIT.exec(text)?.[1] ?? "";
    const magnitude = parts.words ? valueOfWords(parts.words) : magnitudeOf(parts);
    const place = { start: match.index, end, unit, spelled: parts.words !== undefined };
    const negative = (parts.sign !== undefined && parts.sign !== "+") !== (parts.late !== undefined);
    const face = negative ? magnitude?.neg() : magnitude;
    const words = parts.scales?.match(/[a-z]+?(?=s?\b)/g) ?? [
      SHORT_SCALES.get(parts.short?.trim() ?? "") ?? "",
    ];
    if (face && parts.percent) found.push({ ...place, value: face.div(100) });
    else if (face && words[0] && !bare) {
      const value = words.reduce((product, word) => product.mul(SCALES.get(word) ?? 1n), face);
      found.push({ ...place, value });
    } else found.push({ ...place, value: face });
  }
  return found;
}

type Parts = Readonly<Record<string, string | undefined>>;

function magnitudeOf(parts: Parts): Fraction | undefined {
  const exponent = Number(parts.power ?? parts.e ?? parts.bracketed ?? parts.exponent ?? 0);
  const above = decimalOf(parts.digits ?? "1", parts.repeat);
  const below = parts.below === undefined ? undefined : decimalOf(parts.below);
  if (!above || Math.abs(exponent) > MAX_EXPONENT) return undefined;
  if (parts.below !== undefined && (!below || below.n === 0n)) return undefined;
  let value = exponent === 0 ? above : above.mul(new Fraction(10n).pow(exponent));
  if (below) value = value.div(below);
  if (parts.mixed) value = value.lt(1) ? value.add(BigInt(parts.mixed)) : value.mul(0);
  if (parts.mixed && value.n === 0n) return undefined;
  return parts.half ? value.add(1, 2) : value;
}

/** Reads digits with any usual grouping. A comma before other than three digits is a decimal mark. */
function decimalOf(written: string, repeat?: string): Fraction | undefined {
  if (written.length > MAX_DIGITS) return undefined;
  let plain = written.replace(/[ '_]/g, "");
  if (/^-?[1-9]\d{0,2}(?:(?:,\d{3})+|(?:,\d\d)+,\d{3})(?:\.\d+)?$/.test(plain))
    plain = plain.replaceAll(",", "");
  else if (/^-?[1-9]\d{0,2}(?:\.\d{3})+(?:\.\d{3}|,\d+)$/.test(plain)) plain = plain.replaceAll(".", "");
  const [, whole, decimals = ""] = /^(-?\d*)(?:[.,](\d+))?$/.exec(plain) ?? [];
  if (whole === undefined) return undefined;
  const scale = 10n ** BigInt(decimals.length);
  const value = new Fraction(BigInt(whole + decimals), scale);
  if (!repeat) return value;
  // "0.333..." and "0.(3)" repeat for ever; "3.14159..." is only cut short.
  const cycle =
    repeat === "..."
      ? /(?:(\d)\1\1|(\d{2,20}?)\2)$/.exec(decimals.slice(-60))?.slice(1).find(Boolean)
      : (decimals || repeat.startsWith(".")) && repeat.replace(/\D/g, "");
  if (!cycle) return repeat === "..." ? value : undefined;
  return value.add(BigInt(cycle), scale * (10n ** BigInt(cycle.length) - 1n));
}
