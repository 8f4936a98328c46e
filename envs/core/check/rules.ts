import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { differences } from "../json.js";
import { copyOf, OUTSIDE, type Play, reset } from "./play.js";

/** Says what is wrong and how to mend it, or nothing when the rule holds. */
export type Rule = (play: Play) => Promise<string | undefined> | string | undefined;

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

export const RULES = [
  unknownOptionsAreRefused,
  observationsFitTheirSchema,
  rewardsAreNumbers,
  statesArePlainData,
  stepsLeaveTheirStateAlone,
  resetsRepeat,
  stepsRepeat,
  resolvedOptionsGiveTheSameEpisode,
];
