import type { Caller } from "../../../envs/core/environment.js";
import { GymError } from "../../../envs/core/errors.js";
import { isJsonObject, type JsonObject } from "../../../envs/core/json.js";
import type { ResetRequest } from "../../../proto/calls.js";
import type { Outcome } from "../../../proto/record.js";
import type { Gym } from "../../gym.js";

/** The longest `episode_id` that OpenEnv allows. */
export const LABEL_LENGTH = 255;

/** What OpenEnv gives for a reset or a step. */
export type Result = {
  readonly observation: Outcome["observation"];
  readonly reward: number;
  readonly done: boolean;
  readonly metadata: JsonObject;
};

/** One OpenEnv caller's place in an environment: one episode at a time. */
export class Session {
  readonly #gym: Gym;
  readonly #env: string;
  /** Of the running episode. */
  #caller = { gone: false };
  #episodeId: string | undefined;
  #label: string | undefined;

  constructor(gym: Gym, env: string) {
    this.#gym = gym;
    this.#env = env;
  }

  /** Starts an episode in place of the running one, which a refused reset leaves as it was. */
  async reset(data: unknown): Promise<Result> {
    const { seed, episode_id, ...fields } = objectOf(data ?? {}, "a reset's data");
    const label = labelOf(episode_id);
    const request = { env: this.#env, seed: seed ?? undefined, ...this.#labelsApart(fields) } as ResetRequest;
    const started = await this.#gym.call("reset", request);
    this.close();
    this.#episodeId = started.episode_id;
    this.#label = label;
    return resultOf(started.outcome, request.seed === undefined ? started.seed : undefined);
  }

  /**
   * Plays an action. Its `metadata`, which every OpenEnv action may have, becomes the step's notes. `request`
   * is for one that can be given up while the session goes on.
   */
  async step(data: unknown, request?: Caller): Promise<Result> {
    const episode_id = this.#episodeId;
    if (episode_id === undefined) {
      throw new GymError("UNKNOWN_EPISODE", "there is no episode to step: send a reset first");
    }
    let action = objectOf(data, "an action");
    let notes: JsonObject | undefined;
    if (action.metadata !== undefined) {
      const { metadata, ...rest } = action;
      action = rest;
      notes = objectOf(metadata ?? {}, "an action's metadata");
      if (Object.keys(notes).length === 0) notes = undefined;
    }
    // A bridge that parses a reply as JSON sends the reply `42` as a number.
    if (action.text !== undefined && typeof action.text !== "string" && Object.keys(action).length === 1) {
      action = { text: JSON.stringify(action.text) };
    }
    const caller = request ? either(this.#caller, request) : this.#caller;
    const { outcome } = await this.#gym.call("step", { episode_id, action, notes }, caller);
    return resultOf(outcome, undefined);
  }

  async state(): Promise<JsonObject> {
    if (this.#episodeId === undefined) return { episode_id: null, step_count: 0 };
    const { details, ...state } = await this.#gym.call("state", { episode_id: this.#episodeId });
    return { ...details, ...state, episode_id: this.#label ?? state.episode_id };
  }

  /** `labels` are the episode's, unless the environment has an option of that name. */
  #labelsApart(fields: JsonObject): { options: JsonObject; labels?: unknown } {
    if (fields.labels === undefined) return { options: fields };
    const { properties } = this.#gym.environment(this.#env).options_schema;
    if (isJsonObject(properties) && "labels" in properties) return { options: fields };
    const { labels, ...options } = fields;
    return { options, labels: labels ?? undefined };
  }

  /** Stops the code that runs for a step which nobody waits for any more. */
  leave(): void {
    this.#caller.gone = true;
    this.#caller = { gone: false };
  }

  close(): void {
    const episode_id = this.#episodeId;
    if (episode_id === undefined) return;
    this.#episodeId = undefined;
    this.leave();
    // Closing fails only on a server that is stopping, which frees every episode itself.
    this.#gym.call("close", { episode_id }).catch(() => {});
  }
}

function either(first: Caller, second: Caller): Caller {
  return {
    get gone(): boolean {
      return first.gone || second.gone;
    },
  };
}

export function objectOf(value: unknown, subject: string): JsonObject {
  if (isJsonObject(value)) return value;
  throw new GymError("INVALID_REQUEST", `${subject} must be a JSON object`);
}

export function labelOf(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value === "string" && value.length <= LABEL_LENGTH) return value;
  throw new GymError("INVALID_REQUEST", `episode_id must be a string of at most ${LABEL_LENGTH} characters`);
}

function resultOf(outcome: Outcome, pickedSeed: number | undefined): Result {
  const { observation, reward, score, reward_parts, terminated, truncated } = outcome;
  const metadata: Record<string, JsonObject[string]> = { score, reward_parts, terminated, truncated };
  for (const key in outcome.metadata) metadata[key] ??= outcome.metadata[key];
  if (pickedSeed !== undefined) metadata.seed = pickedSeed;
  return { observation, reward, done: terminated || truncated, metadata };
}
