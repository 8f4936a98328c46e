import { digest } from "../../core/digest.js";
import { Random } from "../../core/random.js";
import { type PlainValue, parseLiteral } from "../../sandbox/literals/literal.js";
import type { Sandbox } from "../../sandbox/sandbox.js";
import { type Change, changedInput } from "./changes.js";

/** What a program gives on an input, and on seeded changes of it. */
export interface Neighbours {
  readonly output: PlainValue;
  /** The outputs of the changed inputs that take the same branches. */
  readonly alike: readonly PlainValue[];
  /** The outputs of the inputs that were changed throughout, whatever their branches. */
  readonly all: readonly PlainValue[];
}

/** A run that failed has no output. */
type Run = { readonly output?: PlainValue; readonly branches?: string; readonly steps: number };

/**
 * A round is tried while fewer than `wanted` changed inputs take the same branches. Small changes come last:
 * they often leave the output as it was, which makes a guess look better than it is.
 */
const ROUNDS: readonly (Change & { readonly wanted: number })[] = [
  { rate: 1, extraDigits: 0, wanted: 1 },
  { rate: 1, extraDigits: 0, wanted: 40 },
  { rate: 0.5, extraDigits: 0, wanted: 10 },
  { rate: 0.2, extraDigits: 0, wanted: 10 },
  { rate: 1, extraDigits: 2, wanted: 20 },
];
const ROUND_SIZE = 64;
/** Runs at once. A time-out ends the search, so this bounds what a slow program costs. */
const WIDTH = 4;
/** A changed input can make a loop endless. Each may take this many more steps than twice the task's own. */
const SPARE_STEPS = 20_000;
const ALL_STEPS = 1_000_000;

/** `probed` is the program with its probes. Gives nothing when they make the input itself too slow to run. */
export async function neighboursOf(
  sandbox: Sandbox,
  probed: string,
  input: string,
): Promise<Neighbours | undefined> {
  async function run(text: string, mostSteps: number): Promise<Run> {
    const job = { program: probed, entry: "_zerogym_probe", input: `${mostSteps}, ${text}`, pure: true };
    const outcome = await sandbox.call(job);
    if (outcome.kind !== "value")
      return { steps: ["timeout", "memory"].includes(outcome.kind) ? ALL_STEPS : 0 };
    const result = parseLiteral(outcome.literal);
    const [outputs, branches, steps] = result?.kind === "tuple" ? result.items : [];
    if (outputs?.kind !== "list" || steps?.kind !== "int") return { steps: 0 };
    return { output: outputs.items[0], branches: keyOf(branches), steps: Number(steps.value) };
  }

  const own = await run(input, -1);
  if (!own.output) return undefined;
  const random = new Random(digest([probed, input]));
  const tried = new Set([input]);
  const found = { output: own.output, alike: [] as PlainValue[], all: [] as PlainValue[] };
  let steps = 0;
  for (const change of ROUNDS) {
    if (found.alike.length >= change.wanted) continue;
    const drawn = new Set(Array.from({ length: ROUND_SIZE }, () => changedInput(random, input, change)));
    const inputs = [...drawn].filter((text) => !tried.has(text));
    for (const text of inputs) tried.add(text);
    for (let at = 0; at < inputs.length; at += WIDTH) {
      if (steps >= ALL_STEPS) return found;
      const runs = inputs.slice(at, at + WIDTH).map((text) => run(text, 2 * own.steps + SPARE_STEPS));
      for (const other of await Promise.all(runs)) {
        steps += other.steps;
        if (!other.output) continue;
        if (change.rate === 1) found.all.push(other.output);
        if (other.branches === own.branches) found.alike.push(other.output);
      }
    }
  }
  return found;
}

/** Text that is the same for equal values. */
export function keyOf(value: PlainValue | undefined): string {
  if (value === undefined) return "absent";
  if ("items" in value) return `${value.kind}[${value.items.map(keyOf).join()}]`;
  if ("entries" in value) return `{${value.entries.map((entry) => entry.map(keyOf).join(":")).sort()}}`;
  if (!("value" in value)) return JSON.stringify(value);
  if (typeof value.value === "string") return JSON.stringify(value.value);
  return String(value.kind === "bool" ? Number(value.value) : value.value);
}
