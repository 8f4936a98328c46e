// Draws a chain of steps in which every step, and every detail of a step, shows in the result.

import type { Random } from "../../../core/random.js";

type Sequence = string | readonly number[];

export interface Step<Value extends Sequence> {
  readonly text: string;
  apply(value: Value): Value;
  /** Ordinary bugs in this step. Leaving it out is one too, and is not listed. */
  readonly slips?: readonly ((value: Value) => Value)[];
}

/** Gets a value that the step will meet, so that a bound can lie where the tests have items. */
export type StepMaker<Value extends Sequence> = (random: Random, met: Value) => Step<Value>;

/** What a program with one bug holds for the test at `index`, where the right program holds something else. */
type Witness<Value> = { readonly index: number; readonly value: Value };

/** One draw in a step can be wasted on each of several makers before the whole chain is given up. */
const DRAWS_FOR_EACH_STEP = 12;

function same(a: Sequence, b: Sequence | undefined): boolean {
  if (typeof a === "string" || typeof b !== "object") return a === b;
  return a.length === b.length && a.every((item, place) => item === b[place]);
}

/**
 * Each bug has a test that catches it, and a step that would hide an earlier bug from its test is drawn again.
 * `tests` go from short to long. `isSound` keeps values from dwindling or growing without bound.
 */
export function drawSteps<Value extends Sequence>(
  random: Random,
  makers: readonly StepMaker<Value>[],
  count: number,
  tests: readonly Value[],
  isSound: (values: readonly Value[]) => boolean,
): Step<Value>[] | undefined {
  const steps: Step<Value>[] = [];
  let values = tests;
  let witnesses: Witness<Value>[] = [];
  let unused: StepMaker<Value>[] = [];
  for (let draws = 0; steps.length < count; draws++) {
    if (draws === DRAWS_FOR_EACH_STEP * count) return undefined;
    if (unused.length === 0) unused = random.shuffle(makers);
    const step = (unused.pop() as StepMaker<Value>)(random, values.at(-1) as Value);
    const next = values.map((value) => step.apply(value));
    if (!isSound(next)) continue;
    const fresh = [(value: Value) => value, ...(step.slips ?? [])].map((slip): Witness<Value> | undefined => {
      const index = values.findLastIndex((value, place) => !same(slip(value), next[place]));
      return index < 0 ? undefined : { index, value: slip(values[index] as Value) };
    });
    if (!fresh.every((witness) => witness !== undefined)) continue;
    const carried = witnesses.map(({ index, value }) => ({ index, value: step.apply(value) }));
    if (carried.some(({ index, value }) => same(value, next[index]))) continue;
    steps.push(step);
    values = next;
    witnesses = [...carried, ...fresh];
  }
  return steps;
}

export function applyAll<Value extends Sequence>(steps: readonly Step<Value>[], input: Value): Value {
  return steps.reduce((value, step) => step.apply(value), input);
}

/** Ends a sentence that says "returns it after". */
export function stepsText(steps: readonly { readonly text: string }[]): string {
  if (steps.length === 1) return `this step: ${steps[0]?.text}.`;
  return `these steps, in order. Indexes count from 0.\n${steps.map(({ text }, place) => `${place + 1}. ${text}`).join("\n")}`;
}
