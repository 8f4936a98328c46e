import { andThen } from "../../envs/core/and-then.js";
import type { Awaitable, Environment } from "../../envs/core/environment.js";
import { GymError } from "../../envs/core/errors.js";
import type { JsonObject } from "../../envs/core/json.js";
import type { Live } from "../../envs/core/live/live.js";
import { versionedName } from "../../envs/core/names.js";
import type { ResetRequest } from "../../proto/calls.js";
import type { Limits } from "../limits.js";
import { checkedOptions, open, type Runtime } from "./episode.js";
import type { Opening } from "./history.js";
import { heapSize, ownSize } from "./json-size.js";
import { SHARED_FROM_BYTES, type Share, SharedValues } from "./memory/shared.js";
import { checkPins, checkRows } from "./pins.js";
import type { Registry } from "./registry.js";
import { checkMatch } from "./repeats.js";

/** What an episode takes in memory besides its JSON. */
const EPISODE_BYTES = 2000;

type Options = { readonly given: JsonObject; readonly checked: unknown };

export interface SharedOpening {
  readonly opening: Opening;
  /** The request, with the shared copy of its options. */
  readonly origin: ResetRequest;
  /** What the episode holds alone. */
  readonly bytes: number;
  readonly shares: readonly Share[];
}

/** Resets environments. The rollouts of a task hold its large options, and what its reset gave, once. */
export class Openings {
  readonly #registry: Registry;
  readonly #runtime: Runtime;
  readonly #limits: Limits;
  readonly #options = new SharedValues<Options>();
  readonly #openings = new SharedValues<Opening>();

  constructor(registry: Registry, runtime: Runtime, limits: Limits) {
    this.#registry = registry;
    this.#runtime = runtime;
    this.#limits = limits;
  }

  /** For an episode that is never held. `bytes` is the size of its options. */
  alone(request: ResetRequest, live: Live): { readonly opening: Awaitable<Opening>; readonly bytes: number } {
    const { environment, given, bytes } = this.#read(request);
    return { opening: this.#open(request, environment, checkedOptions(environment, given), live), bytes };
  }

  shared(request: ResetRequest, live: Live): Awaitable<SharedOpening> {
    const { environment, given, bytes } = this.#read(request);
    if (bytes < SHARED_FROM_BYTES) {
      const opening = this.#open(request, environment, checkedOptions(environment, given), live);
      return andThen(opening, (opened) => this.#hold(opened, request, bytes, [], live));
    }
    const text = JSON.stringify(given);
    const share = this.#options.of(`${versionedName(environment)} ${text}`, bytes, () => {
      // A caller in this process may change its own object later.
      const copy: JsonObject = JSON.parse(text);
      return { given: copy, checked: checkedOptions(environment, copy) };
    });
    const { given: options, checked } = share.value;
    const origin = request.spec
      ? { ...request, spec: { ...request.spec, options } }
      : { ...request, options };
    return andThen(this.#open(request, environment, checked, live), (opened) =>
      this.#hold(opened, origin, 0, [share], live),
    );
  }

  /** Options are held twice, as they were given and as they were checked. */
  #read(request: ResetRequest): { environment: Environment; given: JsonObject; bytes: number } {
    const { env, options: given = {} } = request.spec ?? request;
    const bytes = 2 * heapSize(given, this.#limits.json_depth, "options");
    if (env === undefined) {
      throw new GymError("INVALID_REQUEST", 'a reset needs "env", the name of an environment, or "spec"');
    }
    if (request.spec && (request.env ?? request.seed ?? request.options) !== undefined) {
      throw new GymError(
        "INVALID_REQUEST",
        'a reset takes "spec" or else "env", "seed" and "options", not both',
      );
    }
    checkRows(given.task_set, this.#runtime.pins, request.pins, request.spec);
    return { environment: this.#registry.find(env), given, bytes };
  }

  #open(request: ResetRequest, environment: Environment, options: unknown, live: Live): Awaitable<Opening> {
    const seed = (request.spec ?? request).seed ?? Math.floor(Math.random() * 2 ** 48);
    const recorded = request.recorded && { embedded: request.recorded };
    return andThen(open(environment, this.#runtime, seed, options, live, recorded), (opened) => {
      if (request.spec) checkMatch(request.spec, opened.spec);
      if (request.pins) checkPins(opened.spec, request.pins);
      return opened;
    });
  }

  #hold(
    opening: Opening,
    origin: ResetRequest,
    optionBytes: number,
    shares: readonly Share[],
    live: Live,
  ): SharedOpening {
    const { spec, outcome, task, embedded } = opening;
    // Large options are the caller's own task, which `task` then points into.
    const taskBytes = shares.length > 0 ? 0 : ownSize(task);
    // A first state mostly holds the task once more, and is not walked, since it may point into shared data.
    const made = 2 * (ownSize(outcome.observation) + ownSize(embedded)) + taskBytes;
    const bytes = EPISODE_BYTES + optionBytes;
    // A live thing belongs to the log that its own reset made.
    if (made < 4 * SHARED_FROM_BYTES || live.used) return { opening, origin, bytes: bytes + made, shares };
    // An episode is a function of its specification and of what it read.
    const share = this.#openings.of(JSON.stringify([spec, task, embedded, outcome]), made, () => opening);
    return { opening: share.value, origin, bytes, shares: [...shares, share] };
  }
}

export type Opener<T> = (request: ResetRequest, live: Live) => T;

/**
 * The rollouts of a group stand side by side in a call, and an episode is a function of its reset. The first gets
 * the live thing of that reset, and the others build theirs from its log.
 */
export function onceForGroup<T>(open: Opener<T>): Opener<T> {
  let last: { readonly request: ResetRequest; readonly opened: T } | undefined;
  return (request, live) => {
    if (!last || !sameStart(last.request, request)) last = { request, opened: open(request, live) };
    return last.opened;
  };
}

/** Options count as the same only when they are one object, as the decoder and a local caller make them. */
function sameStart(a: ResetRequest, b: ResetRequest): boolean {
  const same =
    a.seed !== undefined && a.seed === b.seed && a.env === b.env && a.options === b.options && !b.spec;
  return (
    same &&
    a.recorded === b.recorded &&
    (a.pins === b.pins || JSON.stringify(a.pins) === JSON.stringify(b.pins))
  );
}
