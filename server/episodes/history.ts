// What an episode is made of.

import type { Caller, Environment, ExternalVerdict } from "../../envs/core/environment.js";
import type { JsonObject } from "../../envs/core/json.js";
import type { Labels } from "../../proto/labels.js";
import type { Outcome, Spec, TokenCounts } from "../../proto/record.js";
import type { Turns } from "./memory/turns.js";

/** All that an episode's record is written from. */
export interface History {
  readonly identity: Identity;
  readonly opening: Opening;
  readonly turns: Turns;
  readonly labelled: boolean;
  readonly score: number;
}

/** What names an episode's record. */
export type Identity = {
  readonly id: string;
  readonly startedAt: number;
  readonly notes?: JsonObject;
  readonly labels?: Labels;
};

/** What a reset gave. Forks share it. */
export type Opening = {
  readonly environment: Environment;
  readonly spec: Spec;
  readonly outcome: Outcome;
  readonly task: JsonObject | undefined;
  readonly embedded: JsonObject | undefined;
  readonly state: unknown;
  /** Once it has been written out, if it is short. */
  text: OpeningText | undefined;
};

export type Action = {
  readonly action: JsonObject;
  readonly verdict?: ExternalVerdict;
  /** What the caller's own tools gave, by the keys that the environment asked for. */
  readonly toolResults?: JsonObject;
  readonly shown?: JsonObject;
  readonly notes?: JsonObject;
  readonly tokens?: TokenCounts;
  /** Whoever waits for the step. A turn does not keep it. */
  readonly caller?: Caller;
};

/** A step that has been worked out, and the state after it. */
export type Turn = Action & {
  readonly outcome: Outcome;
  readonly embedded: JsonObject | undefined;
  readonly state: unknown;
};

/** Both are JSON. `spec` lacks the seed, so that episodes which differ only in that have the same. */
export type OpeningText = { readonly spec: string; readonly details: string };
