// Sets of real numbers, written as intervals, inequalities, unions or set-builders. Two are equal when they agree
// at every end of either, and between each two ends.

import { type Arithmetic, Undefined, type Value } from "../evaluate/arithmetic.js";
import type { Sampler } from "../evaluate/sampler.js";
import { membersOf } from "../parse/answer.js";
import { arg, holds, isScalar, isVariable, spelling, type Tree, tree, withoutUnit } from "../tree.js";
import { isPlain } from "./finished.js";

type Region =
  | { readonly kind: "bound"; readonly sign: string; readonly end: Tree }
  /** A comma means "and" where that leaves any number, and "or" otherwise. */
  | { readonly kind: "or" | "and" | "," | "without"; readonly parts: readonly Region[] };

const FLIPPED: Readonly<Record<string, string>> = {
  "<": ">",
  ">": "<",
  "≤": "≥",
  "≥": "≤",
  "=": "=",
  "≠": "≠",
};
const JOINTS = { "∪": "or", "∩": "and", "∖": "without" } as const;
const EVERYTHING: Region = { kind: "and", parts: [] };

class NoRegion extends Error {}

/** Whether a value can only be a region. `(0, 1)` may also be a point, and `x = 1, x = 2` a list. */
export function isRegion(node: Tree): boolean {
  if (node.op === "relation") return /[<>≤≥≠]/.test(node.text) || node.args.some(isRegion);
  if (node.op === "list") return node.args.some(isRegion);
  if (node.op === "brackets") return node.args.some((end) => /^-?∞$/.test(spelling(end)));
  return node.op === "combine" || node.op === "builder" || node.text === "ℝ";
}

/** Reads a region, and notes what it bounds and its intervals. */
class Reading {
  readonly subjects = new Set<string>();
  readonly ends: Tree[] = [];
  readonly intervals: (readonly [Tree, Tree])[] = [];

  region(node: Tree): Region {
    switch (node.op) {
      case "list": {
        // "and" between intervals or solutions lists them, as a comma does.
        const areConditions = node.args.every(({ op, text }) => op === "relation" && /[<>≤≥≠]/.test(text));
        const kind =
          areConditions || holds(node, ({ text }) => text === "≠") ? (node.text as "or" | "and" | ",") : "or";
        return { kind, parts: node.args.map((inner) => this.region(inner)) };
      }
      case "combine":
        return {
          kind: JOINTS[node.text as keyof typeof JOINTS],
          parts: node.args.map((inner) => this.region(inner)),
        };
      case "set":
        return { kind: "or", parts: membersOf(node).map((member) => this.bound("=", member)) };
      case "builder": {
        // Its variable is its own, so it may be any letter.
        const inner = this.region(arg(node, 1));
        this.subjects.delete(arg(node).text);
        return inner;
      }
      case "brackets":
        return this.interval(node);
      case "relation": {
        const cases = membersOf(node).map((member) => this.condition(member));
        return { kind: node.text === "≠" ? "and" : "or", parts: cases };
      }
      default:
        if (node.text !== "ℝ") throw new NoRegion();
        return EVERYTHING;
    }
  }

  private interval(node: Tree): Region {
    if (node.args.length !== 2) throw new NoRegion();
    const [low, high] = [arg(node), arg(node, 1)];
    const parts = [
      this.bound(node.text[0] === "[" ? "≥" : ">", low),
      this.bound(node.text[1] === "]" ? "≤" : "<", high),
    ];
    if (!parts.includes(EVERYTHING)) this.intervals.push([withoutUnit(low), withoutUnit(high)]);
    return { kind: "and", parts };
  }

  private condition(node: Tree): Region {
    const signs = node.text.split(" ");
    const isSubject = (side: Tree): boolean =>
      isVariable(side) || side.op === "unknown" || side.op === "words";
    const place = signs.length === 2 ? 1 : node.args.findIndex(isSubject);
    if (signs.length > 2 || place < 0) throw new NoRegion();
    const subject = arg(node, place);
    const isSize = subject.op === "function" && subject.text === "abs" && isVariable(arg(subject));
    if (!isSubject(subject) && !isSize) throw new NoRegion();
    if (subject.op !== "words") this.subjects.add(spelling(isSize ? arg(subject) : subject));
    const other = arg(node, 1);
    if (place === 0 && (node.text === "∈" || (node.text === "=" && !isScalar(other))))
      return this.region(other);
    const bounds = signs.map((sign, at) =>
      at < place ? ([FLIPPED[sign] ?? "", arg(node, at)] as const) : ([sign, arg(node, at + 1)] as const),
    );
    const parts = bounds.map(([sign, end]): Region => {
      if (!isSize) return this.bound(sign, end);
      const mirrored = this.bound(FLIPPED[sign] ?? "", tree("negate", [end]));
      return { kind: /[<≤≠]/.test(sign) ? "and" : "or", parts: [this.bound(sign, end), mirrored] };
    });
    return { kind: "and", parts };
  }

  private bound(sign: string, written: Tree): Region {
    const end = withoutUnit(written);
    if (spelling(end) === (sign === "<" ? "∞" : sign === ">" && "-∞")) return EVERYTHING;
    if (!FLIPPED[sign] || !isScalar(end)) throw new NoRegion();
    this.ends.push(end);
    return { kind: "bound", sign, end };
  }
}

/** Undefined when either value is not a region of one variable. */
export function sameRegion(
  expected: Tree,
  candidate: Tree,
  { sampler, finished }: { readonly sampler: Sampler; readonly finished: boolean },
): boolean | undefined {
  // A set that lists its members asks for them, and not for the sets that they come from.
  if (finished && expected.op === "set" && holds(candidate, ({ op }) => op === "combine")) return false;
  const [wanted, given] = [new Reading(), new Reading()];
  let regions: readonly [Region, Region];
  try {
    regions = [wanted.region(expected), given.region(candidate)];
  } catch (error) {
    if (error instanceof NoRegion) return undefined;
    throw error;
  }
  const ends = [...wanted.ends, ...given.ends];
  const subjects = new Set([...wanted.subjects, ...given.subjects]);
  if (subjects.size > 1 || ends.some((end) => holds(end, (part) => subjects.has(spelling(part)))))
    return undefined;
  return sampler.holds(wanted.ends, given.ends, (samples, math) =>
    samples.every((sample) => {
      const places = placesOf(ends, [...sample.expected, ...sample.candidate], math);
      const placeOf = (end: Tree): number => places.get(end) ?? 0;
      const isEmpty = ([low, high]: readonly [Tree, Tree]): boolean =>
        !holds(tree("list", [low, high]), isVariable) && placeOf(low) >= placeOf(high);
      if ([...wanted.intervals, ...given.intervals].some(isEmpty)) throw new Undefined();
      math.work.spend(ends.length * (4 + ends.length / 16));
      // Pairs may be points, so each of their numbers must come back as an end.
      const isKept = (end: Tree): boolean => given.ends.some((other) => placeOf(other) === placeOf(end));
      if (!isRegion(expected) && !wanted.ends.every(isKept)) return false;
      // A further end, as in [1,5] ∩ [2,7], or a sum for a plain one, is work left undone.
      const isDone = (end: Tree): boolean =>
        wanted.ends.some(
          (own) => placeOf(own) === placeOf(end) && (!isPlain(own, true) || isPlain(end, true)),
        );
      if (finished && !given.ends.every(isDone)) return false;
      const all = (1n << BigInt(2 * ends.length + 1)) - 1n;
      // Pairs that overlap are points. Parts of an answer that overlap are two guesses, or a union still to be taken.
      if (
        overlaps(regions[0], places, all)
          ? !isRegion(expected)
          : finished && overlaps(regions[1], places, all)
      )
        return false;
      return covered(regions[0], places, all) === covered(regions[1], places, all);
    }),
  );
}

/** Numbers the ends 1, 3, 5 and so on along the line. The even places are the gaps between them. */
function placesOf(ends: readonly Tree[], values: readonly Value[], math: Arithmetic): Map<Tree, number> {
  const sorted = ends
    .map((end, at) => ({ end, value: values[at] as Value }))
    .sort((a, b) => math.compare(a.value, b.value));
  let place = -1;
  return new Map(
    sorted.map(({ end, value }, at) => {
      const before = sorted[at - 1];
      if (!before || !math.equal(before.value, value)) place += 2;
      return [end, place];
    }),
  );
}

function overlaps(region: Region, places: ReadonlyMap<Tree, number>, all: bigint): boolean {
  if (region.kind === "bound") return false;
  const parts = region.kind === "or" ? region.parts.map((part) => covered(part, places, all)) : [];
  // Bits that two parts share carry over in a sum.
  const shares = parts.reduce((a, b) => a + b, 0n) !== parts.reduce((a, b) => a | b, 0n);
  return shares || region.parts.some((part) => overlaps(part, places, all));
}

/** One bit for each place that the region holds. */
function covered(region: Region, places: ReadonlyMap<Tree, number>, all: bigint): bigint {
  if (region.kind === "bound") {
    const at = 1n << BigInt(places.get(region.end) ?? 0);
    const below = /[<≤≠]/.test(region.sign) ? at - 1n : 0n;
    const above = /[>≥≠]/.test(region.sign) ? all & ~(2n * at - 1n) : 0n;
    return below | above | (/[=≤≥]/.test(region.sign) ? at : 0n);
  }
  const parts = region.parts.map((part) => covered(part, places, all));
  if (region.kind === "without") return parts.reduce((kept, part) => kept & ~part);
  const [any, every] = [parts.reduce((a, b) => a | b, 0n), parts.reduce((a, b) => a & b, all)];
  return region.kind === "or" || (region.kind === "," && every === 0n) ? any : every;
}
