// What a caller sends for one episode, alone or in a batch.

import type { ExternalVerdict } from "../envs/core/environment.js";
import type { JsonObject } from "../envs/core/json.js";
import type { GivenLabels } from "./labels.js";
import type { Pins } from "./pins.js";
import type { Spec, TokenCounts } from "./record.js";

export type ResetRequest = {
  readonly env?: string;
  readonly seed?: number;
  readonly options?: JsonObject;
  readonly spec?: Spec;
  readonly episode_id?: string;
  readonly started_at?: number;
  readonly notes?: JsonObject;
  readonly labels?: GivenLabels;
  readonly pins?: Pins;
  /** When an episode is rebuilt, the `recorded` of the outcome that this gave before. */
  readonly recorded?: JsonObject;
};

/** What a policy did: `text` is short for the action `{ text }`. */
export type Move = {
  readonly text?: string;
  readonly finish_reason?: string;
  readonly action?: JsonObject;
  readonly verdict?: ExternalVerdict;
  readonly tool_results?: JsonObject;
  /** When an episode is rebuilt, the observation that the step gave before. */
  readonly shown?: JsonObject;
  /** When an episode is rebuilt, the `recorded` of the outcome that this gave before. */
  readonly recorded?: JsonObject;
  readonly notes?: JsonObject;
  readonly tokens?: TokenCounts;
};
