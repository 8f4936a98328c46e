import type Fraction from "fraction.js";
import type { Reader, Reading } from "./extract.js";
import { plainText } from "./markup.js";
import {
  isContext,
  isDenied,
  isFigureOfSpeech,
  isOperand,
  isResult,
  type Surroundings,
} from "./number-roles.js";
import { findQuantities, type Quantity } from "./quantity.js";
import { restates, unitSizes } from "./units.js";

/** One answer, in each of the equal forms that the text gives. */
export type Forms = readonly Quantity[];
type Candidate = Quantity & Surroundings & { readonly divides: boolean };

const MAX_QUANTITIES = 100;
const UNIT_POWER =
  /(?<=\b(?:[ckm]?m|s|ft|in|yd|mi|kg|units?|meters?|metres?|feet|inches)|\d[ckm]?m) ?\^\(?-?[123]\)?/g;
const CITATION = /(?<=[a-z] \d{1,20}) ?\[\^?\d\](?=\.?$)/;
const EXPLAINS =
  /\b(?:because|since|given that|assuming|as (?:there|each|the|it|we|shown)|when|if|where)\b| [–—] /;
const TURNS =
  /\b(?:so|thus|therefore|hence|but|actually|i mean|(?<=, )(?:leaving|giving)|which (?:means|gives|leaves))\b|→/g;
const LISTS =
  /^[\s,;/|&([\]{}"?]*(?:(?:and|to|through|vs\.?|versus|then|[-–—~=]) ?)?(?:[a-z] ?= ?|\(?[a-h]\) )?$/;
/** "42 is the product of 6 and 7" is about its first number. */
const NAMES_ITSELF = /^ is the (?:answer|result|total|sum|product|difference|quotient|average|mean)\b/;
const ASKED_UNIT = /\b(?:how many|in|into|to) ([a-z]+)/g;
const OFFERS =
  /\b(?:or|maybe|perhaps|possibly|alternatively|otherwise|(?:could|might|may) (?:also )?be|is possible)\b/;

/** Lower case with no markup, as `findQuantities` takes it. */
export function numberText(statement: string): string {
  // A dash and a space open a list item, except in an answer that is nothing else.
  return plainText(
    statement
      .replace(/<<[^<>]*>>/g, "")
      .replace(/^(?:[-•] (?!\\[dt]?frac)(?=.*\p{L})|\d{1,2}[.)] (?=\D)|\d[.)] )/u, ""),
  )
    .replace(/(?<=\d)[MB]\b/g, (letter) => (letter === "M" ? " million" : " billion"))
    .toLowerCase()
    .replace(/(?<=\d) ?mil\b|(?<=[$€£][\d.,]{1,20}) ?mm\b/g, " million")
    .replace(UNIT_POWER, "")
    .replace(CITATION, "")
    .replace(/ – (?=[$\d][^=]{0,40}=)/g, " - ")
    .replace(/(?<=^|[=:] ?|\bis )- (?=[\d$])/g, "-")
    .replace(/(?<=^|[ =])-\((\d[\d./]{0,40})\)/g, "-$1")
    .replace(/(\d[\d.]{0,20})(?: degrees|°[cf]?)? below zero/g, "-$1");
}

/** `question` helps to tell the result from the givens in a sentence that holds both. */
export function numberReader(question: string): Reader<Forms> {
  return {
    read: (statement, marked) => readNumber(statement, marked, question),
    same: (a, b) =>
      a.some((x) => b.some((y) => restates(x, y) || (x.scale?.face.equals(y.value ?? 0) ?? false))),
    isBare: (sentence) => sentence.length < 80 && soleQuantity(sentence.replace(/^[-•*] /, "")) !== undefined,
  };
}

/** The quantity of a text that holds nothing else but a unit. */
export function soleQuantity(statement: string): Quantity | undefined {
  const text = numberText(statement);
  const [quantity, second] = findQuantities(text);
  if (!quantity?.value || second || !/^[\s"([{≈~,;/]*$/.test(text.slice(0, quantity.start))) return undefined;
  const after = text.slice(quantity.end);
  if (isOperand({ before: "", after })) return undefined;
  return /^[\s^°]{0,3}(?:[a-z/]{1,20})?[\s.,!?"$€£)\]}]{0,5}$/.test(after) ? quantity : undefined;
}

function readNumber(statement: string, marked: boolean, question: string): Reading<Forms> {
  const text = numberText(statement);
  const quantities = findQuantities(text);
  if (quantities.length > MAX_QUANTITIES) return { kind: "hedged" };
  const all = quantities
    .map((quantity): Candidate => {
      const before = text.slice(Math.max(0, quantity.start - 60), quantity.start);
      const divides = text.slice(quantity.start, quantity.end).includes("/");
      return { ...quantity, divides, before, after: text.slice(quantity.end, quantity.end + 40) };
    })
    .filter((candidate) => !isFigureOfSpeech(candidate, candidate));
  if (all.length === 0) return { kind: "none" };
  const open = all.filter((candidate) => !isOperand(candidate) && !isDenied(candidate));
  const chosen = open.length > 1 ? choose(open, text, { statement, marked, question }) : open[0];
  if (!chosen?.value) return { kind: "unclear" };

  const forms: Quantity[] = [chosen];
  const place = open.indexOf(chosen);
  for (const [a, b] of [open.slice(Math.max(0, place - 1), place + 1), open.slice(place, place + 2)]) {
    if (!a || !b) continue;
    const gap = text.slice(a.end, b.start);
    const sum = compound(a, b, gap);
    if (sum && leavesWork(a, b, question)) return { kind: "unclear" };
    if (sum) return { kind: "answer", value: sum.map((value) => ({ ...a, value })) };
    if (restates(a, b)) forms.push(a === chosen ? b : a);
    else if (areRivals(a, b, gap)) return { kind: "hedged" };
  }
  // A rounded decimal restates many fractions, and would join two guesses into one answer.
  if (forms.some((a) => forms.some((b) => !restates(a, b)))) return { kind: "hedged" };
  // A repeat of the chosen number must not hide a rival further along: "42, 42 or 43".
  const offered = open.some((b, i) => {
    const a = open[i - 1];
    return a && forms.length > 1 && !restates(a, b) && areRivals(a, b, text.slice(a.end, b.start));
  });
  return offered ? { kind: "hedged" } : { kind: "answer", value: forms };
}

type Clues = { readonly statement: string; readonly marked: boolean; readonly question: string };

/** Picks the number that the statement is about. Ties go to the first when marked, and else to the last. */
function choose(open: readonly Candidate[], text: string, clues: Clues): Candidate | undefined {
  const valuesIn = (source: string): string[] =>
    findQuantities(numberText(source)).map(({ value }) => keyOf(value));
  const bold = valuesIn(clues.statement.match(/\*\*[^*]{1,80}\*\*/g)?.join(" ") ?? "");
  const given = valuesIn(clues.question.slice(0, 2000));
  const first = open[0]?.end ?? 0;
  const reason = text.slice(first).search(EXPLAINS);
  const turn = [...text.matchAll(TURNS)].findLast(({ index }) => index < (open.at(-1)?.start ?? 0));
  const corrects = /^(?:actually|i mean)/.test(turn?.[0] ?? "");

  const weights = open.map((candidate) => {
    const { before, after, start, value } = candidate;
    const lead = text.slice(0, start);
    const turned = turn !== undefined && start > turn.index && (!clues.marked || corrects);
    let weight = turned ? 8 : 0;
    if (clues.marked && /^[^a-z\d]*(?:(?:about|approximately|exactly) )?$/.test(lead)) weight += 6;
    if (lead === "" && NAMES_ITSELF.test(after)) weight += 6;
    if (lead.lastIndexOf("(") > lead.lastIndexOf(")")) weight -= 12;
    if (reason >= 0 && start > first + reason && !turned && !/, [a-z]/.test(lead.slice(first + reason)))
      weight -= 6;
    if (/^(?: [a-z]+)? ?[=≈]/.test(after)) weight -= 7;
    if (/\bround\w* (?:\w+ ){0,2}to $/.test(before)) weight += 8;
    if (bold.includes(keyOf(value))) weight += 5;
    if (/= ?$/.test(before) && !isContext(candidate)) return weight + 3;
    if (isContext(candidate)) weight -= 2;
    else if (isResult(candidate)) weight += 2;
    if (given.includes(keyOf(value))) weight -= 1.5;
    return candidate.spelled ? weight - 2.5 : weight;
  });
  const best = Math.max(...weights);
  return open[clues.marked ? weights.indexOf(best) : weights.lastIndexOf(best)];
}

function keyOf(value: Fraction | undefined): string {
  return value ? `${value.s * value.n}/${value.d}` : "";
}

/** "2 hours 30 minutes" is one amount: 2.5 in the first unit and 150 in the second. So is "2 million 500 thousand". */
function compound(a: Candidate, b: Candidate, gap: string): Fraction[] | undefined {
  if (a.scale && b.scale && a.value && b.value?.gte(1) && gap === " " && a.value.gt(0)) {
    if (b.value.lt(a.value.div(a.scale.face))) return [a.value.add(b.value)];
  }
  const sizes = unitSizes(a, b);
  if (!sizes || !a.value || !b.value || !/^ ?[a-z]*,? (?:and )?$/.test(gap) || OFFERS.test(gap))
    return undefined;
  if (sizes[0] <= sizes[1] || b.value.mul(sizes[1]).gte(sizes[0])) return undefined;
  const total = a.value.mul(sizes[0]).add(b.value.mul(sizes[1]));
  return sizes.map((size) => total.div(size));
}

/**
 * Whether adding up the two parts of an amount would do some of the task: they are not two plain counts, or
 * the question gives them, or it asks for the amount in one unit.
 */
function leavesWork(a: Candidate, b: Candidate, question: string): boolean {
  if (![a, b].every(({ value, divides }) => !divides && value?.gt(0)) || a.value?.d !== 1n) return true;
  const asked = numberText(question.slice(0, 2000));
  const given = findQuantities(asked);
  const isGiven = ({ value }: Candidate): boolean => given.some((one) => value && one.value?.equals(value));
  const units = [...asked.matchAll(ASKED_UNIT)].map(([, unit = ""]) => ({ ...a, unit }));
  return (isGiven(a) && isGiven(b)) || units.some((unit) => unitSizes(a, unit));
}

/** Whether two different numbers are offered side by side, as a choice, a list or a range. */
function areRivals(a: Candidate, b: Candidate, gap: string): boolean {
  if (OFFERS.test(gap) && gap.length < 50) return true;
  if (
    /^(?: [a-z]+)? if [^=]{1,40}(?:[,;]| and| but| else) $/.test(gap) &&
    /^(?: [a-z]+)? (?:if|otherwise)\b/.test(b.after)
  )
    return true;
  // A division and its result, which may be rounded.
  if (gap.includes("=") && a.divides) return false;
  if (/\b(?:rose|grew|fell|went|(?:in|de)creas\w+|drop\w*|chang\w+) from $/.test(a.before)) return false;
  if (isContext(a) && /^[ a-z]*, (?:[a-z] ?= ?)?$/.test(gap)) return false;
  if (LISTS.test(gap))
    return (a.scale?.word === "percent") === (b.scale?.word === "percent") || !/[(=]/.test(gap);
  const alike = a.unit === b.unit || b.unit === "" || /^[$€£]$/.test(a.unit);
  return alike && LISTS.test(gap.replace(/^ ?[a-z]+/, "")) && /^ ?[a-z]+ ?(?:[,;/(]|and |to )/.test(gap);
}
