// The grader never does the task: these are the answers that leave work to it.

import { gcd } from "../evaluate/arithmetic.js";
import { type Answer, answerOf } from "../parse/answer.js";
import { plainLatex } from "../parse/markup.js";
import { parse } from "../parse/statements.js";
import { asksForNotation, type MathFields } from "../schema.js";
import { arg, isScalar, partsOf, spelling, type Tree, Unreadable, withoutUnit } from "../tree.js";

/** The spelling of a fraction of π. */
const RADIANS = /^-?(?:π|multiply\((?:(\d+) )?(?:over\((\d+)\) )?π\))$/;
/** This bounds the work on a long question. */
const MAX_FORMULA_CHARS = 1000;

export function isWhole(node: Tree): boolean {
  return node.op === "number" && !node.text.includes(".");
}

export function unsigned(node: Tree): Tree {
  return node.op === "negate" ? arg(node) : node;
}

/** A whole number, decimal, fraction, mixed number, percentage or scientific form, with any sign or unit. */
export function isPlain(node: Tree, inLowestTerms: boolean): boolean {
  const number = unsigned(node);
  const [first, second] = [arg(number), arg(number, -1)];
  switch (number.op) {
    case "number":
    case "repeating":
      return true;
    case "unit":
    case "degrees":
    case "percent":
      return first.op !== number.op && isPlain(first, inLowestTerms);
    case "ratio":
    case "divide": {
      const terms = number.args.map(unsigned);
      return (
        terms.every(isWhole) && (!inLowestTerms || terms.map(({ text }) => BigInt(text)).reduce(gcd) === 1n)
      );
    }
    case "mixed":
      return (
        !inLowestTerms ||
        (first.text !== "0" &&
          isPlain(second, true) &&
          BigInt(arg(second).text) < BigInt(arg(second, 1).text))
      );
    case "multiply":
      if (number.args.length > 2 || first.op !== "number" || !/^[1-9](?:\.|$)/.test(first.text)) return false;
      return second.op === "power" && spelling(arg(second)) === "10" && isWhole(unsigned(arg(second, 1)));
    default:
      return false;
  }
}

/** The numbers and formulas that a value is made of, but for lone letters and infinities. */
function entriesOf(node: Tree): Tree[] {
  if (node.op === "unknown" || (unsigned(node).op === "name" && !"πei".includes(unsigned(node).text)))
    return [];
  return isScalar(node) ? [node] : node.args.flatMap(entriesOf);
}

/** Whether plain numbers are expected and something else is given. Nothing is worked out, so it tells of no value. */
export function leavesWork(expected: Answer, candidate: Answer): boolean {
  const wanted = expected.items.flatMap(({ value }) => entriesOf(value));
  if (wanted.length === 0 || !wanted.every((entry) => isPlain(entry, false))) return false;
  const isAngle = wanted.some((entry) => unsigned(entry).op === "degrees");
  // A factor before a matrix goes into its cells, which are then products.
  const isMatrix = expected.items[0]?.value.op === "matrix";
  const isWanted = (entry: Tree): boolean => wanted.some((own) => spelling(own) === spelling(entry));
  const isDone = (entry: Tree): boolean =>
    (unsigned(entry).op === "based" && arg(unsigned(entry)).args.length === 0) ||
    isPlain(entry, true) ||
    ((isMatrix || isPlain(entry, false)) && isWanted(entry)) ||
    (isAngle && isInRadians(entry));
  // In `√2 ≈ 1.41` the rounding may be the answer.
  const answers = candidate.items.map(({ value, rounding }) =>
    rounding && isWanted(rounding) ? rounding : value,
  );
  return !answers.flatMap(entriesOf).every(isDone);
}

/** A fraction of π, in lowest terms. */
function isInRadians(angle: Tree): boolean {
  const [whole, above = "1", below = "1"] = RADIANS.exec(spelling(angle)) ?? [];
  return whole !== undefined && gcd(BigInt(above), BigInt(below)) === 1n;
}

/** Whether the candidate is a formula of the question, in any order of its terms. */
export function echoes(grader: MathFields, expected: Answer, candidate: Answer): boolean {
  if (!grader.formulas) return false;
  const own = new Set(expected.items.map(({ value }) => echoKey(value)));
  const numerals = grader.formulas?.join(" ").match(/\d+(?:\.\d+)?/g)?.length ?? 0;
  const sent = candidate.items
    .filter(({ rounding }) => !(rounding && own.has(echoKey(rounding))))
    .map(({ value }) => withoutUnit(value))
    .filter((value) => {
      if (own.has(echoKey(value)) || unsigned(value).op === "name") return false;
      // A plain number of a word problem may be its answer too. It is the task where it stands alone,
      // or where another form is asked for.
      if (!isPlain(value, true)) return true;
      // 360 is the task where its prime factors or its scientific form are expected.
      if (isWhole(unsigned(value))) return /^-?(?:multiply|power)/.test(spelling(expected.whole));
      if (unsigned(value).op === "degrees" && !spelling(expected.whole).includes("π")) return false;
      if (asksForNotation(grader.written_as)) return true;
      return numerals <= partsOf(value).filter(({ op }) => op === "number" || op === "repeating").length;
    })
    .map(echoKey);
  return sent.length > 0 && formulasOf(grader, sent).some((formula) => sent.includes(echoKey(formula)));
}

function echoKey(node: Tree): string {
  if (node.op === "ratio" && node.args.length === 2) return spelling({ ...node, op: "divide" });
  if (node.op !== "relation") return spelling(node);
  const sides = node.args.map(spelling);
  if (node.text === "=") return sides.sort().join("=");
  return (/[>≥]/.test(node.text) ? sides.reverse() : sides).join("<");
}

/** The question's formulas and their sides. With `keys`, only those that have the digits of one are parsed. */
export function formulasOf({ formulas: texts = [] }: MathFields, keys: readonly string[] = [""]): Tree[] {
  const wanted = [...new Set(keys.map((key) => [...new Set(key.match(/[3-9]/g))].join("")))];
  const formulas: Tree[] = [];
  let chars = 0;
  for (const piece of texts) {
    const digits = piece.normalize("NFKC");
    if (piece.length < 2 || !wanted.some((all) => [...all].every((digit) => digits.includes(digit))))
      continue;
    chars += piece.length + 10;
    if (chars > MAX_FORMULA_CHARS) break;
    try {
      const { items } = answerOf(parse(plainLatex(piece), {}), false);
      formulas.push(
        ...items.flatMap(({ written }) =>
          written.op === "relation" ? [written, ...written.args] : [written],
        ),
      );
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
    }
  }
  return formulas;
}
