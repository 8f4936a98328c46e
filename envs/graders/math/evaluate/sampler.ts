import type { Tree } from "../tree.js";
import { Arithmetic, NeedsPrecision, Undefined, type Value } from "./arithmetic.js";
import { Evaluator, type Point } from "./evaluate.js";
import { pointsFor } from "./points.js";
import { TooLarge, Work } from "./work.js";

/** The precisions that are tried in turn: see `Arithmetic`. */
const REACHES = [48, 160, 512];

/** The values of the expected trees and of the candidate's, at one point. */
export type Sample = { readonly expected: readonly Value[]; readonly candidate: readonly Value[] };
type Test = (samples: readonly Sample[], math: Arithmetic) => boolean;

/** Evaluates the trees of one verdict, within one bound on work. */
export class Sampler {
  readonly work = new Work();
  private readonly constants = new Map<number, { math: Arithmetic; evaluator: Evaluator }>();

  /**
   * Whether `test` holds for the values at the points where the expected trees have real meaning. A candidate
   * that has no value at one of those fails, so it cannot choose where it is compared.
   */
  holds(expected: readonly Tree[], candidate: readonly Tree[], test: Test): boolean {
    const { near, far } = pointsFor(expected, candidate);
    this.work.spend(8 + 3 * (near.length + far.length) * (near[0]?.size ?? 0));
    for (const reach of REACHES) {
      try {
        const { math, evaluator } = this.constantsAt(reach);
        const at = (point: Point): Evaluator => (point.size === 0 ? evaluator : new Evaluator(math, point));
        const defined = [
          ...near.flatMap((point) => valuesAt(at(point), expected, [Undefined])),
          ...far.flatMap((point) => valuesAt(at(point), expected, [Undefined, NeedsPrecision, TooLarge])),
        ];
        const real = defined.filter(({ isReal }) => isReal);
        const samples: Sample[] = [];
        for (const { values, evaluator } of real.length > 1 ? real : defined) {
          samples.push({ expected: values, candidate: candidate.map((node) => evaluator.value(node)) });
          // Most wrong answers fail at the first point.
          if (samples.length === 1 && !test(samples, math)) return false;
        }
        return samples.length === 1 || (samples.length > 1 && test(samples, math));
      } catch (error) {
        if (error instanceof Undefined) return false;
        if (!(error instanceof NeedsPrecision)) throw error;
      }
    }
    throw new TooLarge();
  }

  private constantsAt(reach: number): { math: Arithmetic; evaluator: Evaluator } {
    let known = this.constants.get(reach);
    if (!known) {
      const math = new Arithmetic(reach, this.work);
      known = { math, evaluator: new Evaluator(math, new Map()) };
      this.constants.set(reach, known);
    }
    return known;
  }
}

/** One entry, or none when the point is passed over. */
function valuesAt(
  evaluator: Evaluator,
  nodes: readonly Tree[],
  passedOver: readonly (new () => Error)[],
): { values: Value[]; evaluator: Evaluator; isReal: boolean }[] {
  try {
    const values = nodes.map((node) => evaluator.value(node));
    return [{ values, evaluator, isReal: !evaluator.leftReals }];
  } catch (error) {
    if (passedOver.some((kind) => error instanceof kind)) return [];
    throw error;
  }
}
