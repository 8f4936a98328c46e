import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Environment, Outside, Start, TextAction, Transition } from "./environment.js";
import { GymError, messageOf } from "./errors.js";
import { differences, type JsonObject } from "./json.js";
import { Random } from "./random.js";
import { sampleActions } from "./sample-actions.js";
import { validate } from "./validate.js";

export interface CheckSettings {
  /** The options to reset with. None by default. */
  readonly options?: JsonObject;
  /** Actions to try besides those made up from the schema, such as ones that make progress. */
  readonly actions?: readonly JsonObject[];
  /** How many seeds to play. 8 by default. */
  readonly episodes?: number;
}

const MAX_STEPS = 12;
const OUTSIDE: Outside = { embed: async (_key, read) => read(), verdict: () => ({ score: 0 }) };

type Move = {
  readonly from: unknown;
  /** A copy of `from`, taken before the step. */
  readonly copy: unknown;
  readonly action: unknown;
  readonly to: Transition<unknown>;
};

type Play = {
  readonly environment: Environment;
  readonly seed: number;
  readonly options: JsonObject;
  readonly start: Start<unknown>;
  readonly moves: readonly Move[];
};

/** Says what is wrong and how to mend it, or nothing when the rule holds. */
type Rule = (play: Play) => Promise<string | undefined> | string | undefined;

/** Plays some episodes, and throws one error that lists each rule that they break, with its likely fix. */
export async function checkEnvironment(
  environment: Environment,
  settings: CheckSettings = {},
): Promise<void> {
  const fail = (faults: Iterable<string>): Error =>
    new Error([`${environment?.name ?? "The environment"} fails its check:`, ...faults].join("\n- "));
  const shapeFault = contractIsComplete(environment);
  if (shapeFault) throw fail([shapeFault]);

  const { options = {}, actions = [], episodes = 8 } = settings;
  const candidates = [...actions, ...sampleActions(environment.schemas.action)];
  const faults = new Map<Rule | "play", string>();
  for (let seed = 0; seed < episodes; seed++) {
    // Each episode begins at another action, so that one which ends it does not hide the rest.
    const script = Array.from(
      { length: MAX_STEPS },
      (_, i) => candidates[(seed + i) % candidates.length] ?? {},
    );
    try {
      const played = await play(environment, seed, options, script, candidates);
      for (const rule of RULES) {
        const fault = faults.has(rule) ? undefined : await rule(played);
        if (fault) faults.set(rule, `seed ${seed}: ${fault}`);
      }
    } catch (error) {
      if (!faults.has("play")) faults.set("play", `seed ${seed}: ${messageOf(error)}`);
    }
  }
  if (faults.size > 0) throw fail(faults.values());
}

async function reset(environment: Environment, seed: number, options: unknown): Promise<Start<unknown>> {
  const parsed = validate(
    environment.schemas.options,
    options,
    "INVALID_OPTIONS",
    "pass valid `options` to the check",
  );
  const start = await environment.reset(new Random(seed), parsed, OUTSIDE);
  if (!start?.observation) throw new Error("reset gave no observation; return { state, observation }");
  return start;
}

/** Gives no move for a typed action that is refused as the caller's fault. Text can never be refused. */
async function move(environment: Environment, from: unknown, given: JsonObject): Promise<Move[]> {
  const isText = typeof given.text === "string" && Object.keys(given).length === 1;
  const action = isText
    ? (given as TextAction)
    : validate(environment.schemas.action, given, "INVALID_ACTION", "action");
  const copy = copyOf(from);
  try {
    const to = await environment.step(from, action, OUTSIDE);
    if (!to?.observation) throw new Error("no observation was returned");
    return [{ from, copy, action, to }];
  } catch (error) {
    if (!isText && error instanceof GymError && error.code === "INVALID_ACTION") return [];
    const fix = "whatever a policy sends, return { state, observation, rewardParts, score, terminated }";
    throw new Error(`step failed on ${JSON.stringify(given).slice(0, 100)} (${messageOf(error)}); ${fix}`);
  }
}

/** Follows `script` to the episode's end, then tries every one of `openings` on the first state. */
async function play(
  environment: Environment,
  seed: number,
  options: JsonObject,
  script: readonly JsonObject[],
  openings: readonly JsonObject[],
): Promise<Play> {
  const start = await reset(environment, seed, options);
  const moves: Move[] = [];
  for (const action of script) {
    const last = moves.at(-1)?.to;
    if (last?.terminated || last?.truncated) break;
    moves.push(...(await move(environment, (last ?? start).state, action)));
  }
  for (const action of openings) moves.push(...(await move(environment, start.state, action)));
  return { environment, seed, options, start, moves };
}

function copyOf(value: unknown): unknown {
  try {
    return structuredClone(value);
  } catch {
    return undefined;
  }
}

const isPlain = (value: unknown): boolean => isDeepStrictEqual(value, copyOf(value));

function isJson(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value !== "object" || value === null)
    return !["bigint", "function", "symbol"].includes(typeof value);
  const plain = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
  return plain && Object.values(value).every(isJson);
}

/** Names the first place where what a caller sees of two results differs. */
function firstDifference(a: { state: unknown }, b: { state: unknown }): string | undefined {
  return differences({ ...a, state: null }, { ...b, state: null })[0]?.path;
}

function contractIsComplete(environment: Environment): string | undefined {
  if (typeof environment === "function")
    return "this is a function; call it, and check the environment that it gives";
  if (typeof environment?.reset !== "function" || typeof environment.step !== "function")
    return "give it reset and step functions";
  if (!environment.name || !Number.isInteger(environment.version))
    return "give it a name and a whole version number";
  for (const part of ["options", "action", "observation"] as const) {
    if (typeof environment.schemas?.[part]?.safeParse !== "function")
      return `make schemas.${part} a zod schema`;
  }
  return undefined;
}

const unknownOptionsAreRefused: Rule = ({ environment, options }) =>
  environment.schemas.options.safeParse({ ...options, no_such_option: 1 }).success
    ? "an unknown option is accepted, so a typing mistake would go unseen; use z.strictObject for schemas.options"
    : undefined;

const observationsFitTheirSchema: Rule = ({ environment, start, moves }) => {
  for (const { observation } of [start, ...moves.map(({ to }) => to)]) {
    if (typeof observation.prompt !== "string")
      return "an observation has no prompt; give each the next message for the model";
    if (!isJson(observation)) {
      return "an observation is not JSON; use only strings, finite numbers, booleans, null, lists and plain objects";
    }
    const { error } = environment.schemas.observation.safeParse(observation);
    if (error)
      return `an observation does not fit schemas.observation (${z.prettifyError(error).replace(/\s+/g, " ")}); change one to match the other`;
  }
  return undefined;
};

const rewardsAreNumbers: Rule = ({ moves }) => {
  for (const { rewardParts, score, terminated } of moves.map(({ to }) => to)) {
    if (!z.record(z.string(), z.number()).safeParse(rewardParts).success) {
      return "rewardParts is not an object of finite numbers; return, say, { accuracy: 1 }, or {} for no reward";
    }
    if (!(score >= 0 && score <= 1))
      return `the score is ${score}; return the best score so far, from 0 to 1`;
    if (typeof terminated !== "boolean") return "terminated is missing; return true or false from every step";
  }
  return undefined;
};

const statesArePlainData: Rule = ({ start, moves }) =>
  [start, ...moves.map(({ to }) => to)].every(({ state }) => isPlain(state))
    ? undefined
    : "a state holds a function or a class instance, such as the Random; draw all you need in reset, and keep only data";

const stepsLeaveTheirStateAlone: Rule = ({ moves }) =>
  moves.some(({ from, copy }) => isPlain(from) && !isDeepStrictEqual(from, copy))
    ? "step changes its state in place, which breaks forks and retries; return a new one, as in { ...state, steps: state.steps + 1 }"
    : undefined;

const resetsRepeat: Rule = async ({ environment, seed, options, start, moves }) => {
  const again = await reset(environment, seed, options);
  const sameState = !isPlain(again.state) || isDeepStrictEqual(again.state, moves[0]?.copy);
  const place = firstDifference(start, again) ?? (sameState ? undefined : "state");
  return (
    place &&
    `two resets differ in ${place}; draw only from reset's \`random\`, never from Math.random, the clock or a counter`
  );
};

const stepsRepeat: Rule = async ({ environment, moves }) => {
  for (const { copy, from, action, to } of moves) {
    const place = firstDifference(
      to,
      await environment.step(isPlain(from) ? copyOf(copy) : from, action, OUTSIDE),
    );
    if (place)
      return `one step, taken twice, differs in ${place}; make it depend only on its state and action`;
  }
  return undefined;
};

const resolvedOptionsGiveTheSameEpisode: Rule = async ({ environment, seed, options, start }) => {
  if (start.options === undefined) return undefined;
  const resolved: unknown = JSON.parse(JSON.stringify(start.options));
  if (!environment.schemas.options.safeParse(resolved).success) {
    return "the options that reset returns do not fit schemas.options, so no record can be replayed; add them to the schema";
  }
  const [first, second, again] = [
    await reset(environment, seed, options),
    await reset(environment, seed, options),
    await reset(environment, seed, resolved),
  ];
  // An environment that does not repeat at all is reported by another rule.
  if (differences(first, second).length > 0) return undefined;
  const place = differences(first, again)[0]?.path;
  return (
    place &&
    `the options that reset returns give another ${place}; draw each choice from its own random.stream(name)`
  );
};

const RULES = [
  unknownOptionsAreRefused,
  observationsFitTheirSchema,
  rewardsAreNumbers,
  statesArePlainData,
  stepsLeaveTheirStateAlone,
  resetsRepeat,
  stepsRepeat,
  resolvedOptionsGiveTheSameEpisode,
];
