// The batch calls of zerogym/v1/gym.proto, which documents them. Each list is a column, with an entry for each episode.

import type { ErrorBody } from "../envs/core/errors.js";
import type { JsonObject } from "../envs/core/json.js";
import type { Move, ResetRequest } from "./moves.js";

/** The most episodes in one batch. A batch starts in one turn of the event loop, so others wait for it. */
export const BATCH_EPISODES = 1024;

export type ResetManyRequest = {
  readonly episode_ids: readonly string[];
  readonly seeds: readonly number[];
  readonly settings: readonly ResetRequest[];
  readonly setting_indexes?: readonly number[];
};

export type Moves = {
  readonly texts?: readonly string[];
  readonly actions?: readonly (JsonObject | null | undefined)[];
  readonly extras?: readonly Omit<Move, "text" | "action">[];
};

export type StepManyRequest = {
  readonly episode_ids: readonly string[];
  readonly indexes?: readonly number[];
  readonly moves: Moves;
};

export type GradeManyRequest = { readonly resets: ResetManyRequest; readonly moves: Moves };

export type Outcomes = {
  readonly prompts: readonly string[];
  readonly rewards: readonly number[];
  readonly scores: readonly number[];
  readonly terminated: readonly boolean[];
  readonly truncated: readonly boolean[];
  readonly details: readonly string[];
  readonly failures: readonly { readonly place: number; readonly error: ErrorBody }[];
};

export type ResetManyResponse = { readonly outcomes: Outcomes; readonly specs: readonly string[] };
