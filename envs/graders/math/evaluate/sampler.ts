import type { Tree } from "../tree.js";
import { Arithmetic, NeedsPrecision, Undefined, type Value } from "./arithmetic.js";
import { Evaluator, type Point } from "./evaluate.js";
import { pointsFor } from "./points.js";
import { TooLarge, Work } from "./work.js";

/** The precisions that are tried in turn: see `Arithmetic`. */
const REACHES = [48, 160, 512];

/** The values of the expected trees and of the candidate's, at one point. */
export type Sample = { readonly expected: readonly Value[]; readonly candidate: readonly Value[] };
type Precision = { readonly math: Arithmetic; readonly constants: Map<string, Value> };
type Test = (samples: readonly Sample[], math: Arithmetic) => boolean;

/** Evaluates the trees of one verdict, within one bound on work. */
export class Sampler {
  readonly work = new Work();
  private readonly precisions = new Map<number, Precision>();

  /**
   * Whether `test` holds for the values at the points where the expected trees have real meaning. A candidate
   * that has no value at one of those fails, so it cannot choose where it is compared.
   */
  holds(expected: readonly Tree[], candidate: readonly Tree[], test: Test): boolean {
    const { near, far } = pointsFor(expected, candidate);
    this.work.spend(8 + 3 * (near.length + far.length) * (near[0]?.size ?? 0));
    for (const reach of REACHES) {
      try {
        const { math, constants } = this.precisionOf(reach);
        const at = (point: Point): Evaluator => new Evaluator(math, point, constants);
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

  private precisionOf(reach: number): Precision {
    const known = this.precisions.get(reach) ?? {
      math: new Arithmetic(reach, this.work),
      constants: new Map(),
    };
    this.precisions.set(reach, known);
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
