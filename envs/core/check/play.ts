import type { Environment, Outside, Start, TextAction, Transition } from "../environment.js";
import { GymError, messageOf } from "../errors.js";
import type { JsonObject } from "../json.js";
import { Live } from "../live/live.js";
import { Random } from "../random.js";
import { validate } from "../validate.js";

export const OUTSIDE: Outside = { embed: async (_key, read) => read(), verdict: () => ({ score: 0 }) };

type Move = {
  readonly from: unknown;
  /** A copy of `from`, taken before the step. */
  readonly copy: unknown;
  readonly action: unknown;
  readonly to: Transition<unknown>;
};

export type Play = {
  readonly environment: Environment;
  readonly seed: number;
  readonly options: JsonObject;
  readonly start: Start<unknown>;
  readonly moves: readonly Move[];
};

export async function reset(
  environment: Environment,
  seed: number,
  options: unknown,
  outside = OUTSIDE,
): Promise<Start<unknown>> {
  const parsed = validate(
    environment.schemas.options,
    options,
    "INVALID_OPTIONS",
    "pass valid `options` to the check",
  );
  const start = await environment.reset(new Random(seed), parsed, outside);
  if (!start?.observation) throw new Error("reset gave no observation; return { state, observation }");
  return start;
}

/** Gives no move for a typed action that is refused as the caller's fault. Text can never be refused. */
async function move(
  environment: Environment,
  from: unknown,
  given: JsonObject,
  outside = OUTSIDE,
): Promise<Move[]> {
  const isText = typeof given.text === "string" && Object.keys(given).length === 1;
  const action = isText
    ? (given as TextAction)
    : validate(environment.schemas.action, given, "INVALID_ACTION", "action");
  const copy = copyOf(from);
  try {
    const to = await environment.step(from, action, outside);
    if (!to?.observation) throw new Error("no observation was returned");
    return [{ from, copy, action, to }];
  } catch (error) {
    if (!isText && error instanceof GymError && error.code === "INVALID_ACTION") return [];
    const fix = "whatever a policy sends, return { state, observation, rewardParts, score, terminated }";
    throw new Error(`step failed on ${JSON.stringify(given).slice(0, 100)} (${messageOf(error)}); ${fix}`);
  }
}

/**
 * Follows `script` to the episode's end, then tries every one of `openings` on the first state. Only the script
 * keeps its live thing, so a step that is taken again plays the log.
 */
export async function play(
  environment: Environment,
  seed: number,
  options: JsonObject,
  script: readonly JsonObject[],
  openings: readonly JsonObject[],
): Promise<Play> {
  const live = new Live();
  const outside = { ...OUTSIDE, live };
  try {
    const start = await reset(environment, seed, options, outside);
    const moves: Move[] = [];
    for (const action of script) {
      const last = moves.at(-1)?.to;
      if (last?.terminated || last?.truncated) break;
      moves.push(...(await move(environment, (last ?? start).state, action, outside)));
    }
    for (const action of openings) moves.push(...(await move(environment, start.state, action)));
    return { environment, seed, options, start, moves };
  } finally {
    await live.release();
  }
}

export function copyOf(value: unknown): unknown {
  try {
    return structuredClone(value);
  } catch {
    return undefined;
  }
}
