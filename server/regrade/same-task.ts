// How a record's task is opened again under other rules, in any environment.

import type { Environment, Observation } from "../../envs/core/environment.js";
import { GymError } from "../../envs/core/errors.js";
import { canonicalJson, isJsonObject, type JsonObject } from "../../envs/core/json.js";
import { versionedName } from "../../envs/core/names.js";
import type { EpisodeRecord } from "../../proto/record.js";
import type { Opening } from "../episodes/episode.js";

export type Change = { readonly options?: JsonObject | undefined; readonly grader?: JsonObject | undefined };

/** Resets with the record's seed, and with what it embeds in place of files and buffers. */
export type Reset = (environment: Environment, options: JsonObject) => Promise<Opening>;

export type Subject = {
  readonly record: EpisodeRecord;
  readonly from: Environment;
  readonly to: Environment;
  readonly reset: Reset;
};

export interface Rules {
  /** Throws unless the opening holds the task that the record's actions answer. */
  reopen(subject: Subject, change: Change): Promise<Opening>;
  /** Whether an action that answers the recorded observation answers the new one too. */
  showsTheSame(recorded: Observation, now: Observation): boolean;
}

export function cannot(reason: string): GymError {
  return new GymError("SPEC_MISMATCH", reason);
}

/** A record does not say which options its caller gave, so one that has its default counts as not given. */
export function withoutDefaults(options: JsonObject, defaults: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(options).filter(([name, value]) => canonicalJson(value) !== canonicalJson(defaults[name])),
  );
}

export function rulesFor({ name }: Environment): Rules {
  // The fields of azr's observation hold its whole task, so its prompt is only wording.
  const shown = (observation: Observation): string =>
    canonicalJson(name === "azr" ? { ...observation, prompt: "" } : observation);
  const showsTheSame = (recorded: Observation, now: Observation): boolean => shown(recorded) === shown(now);
  return {
    showsTheSame,
    async reopen({ record, from, to, reset }, change) {
      if (change.grader) throw cannot(`${name} has no grader to replace`);
      const { data: defaults } = from.schemas.options.safeParse({});
      const given = withoutDefaults(record.spec.options, isJsonObject(defaults) ? defaults : {});
      const opening = await reset(to, { ...given, ...change.options });
      if (showsTheSame(record.observation, opening.outcome.observation)) return opening;
      throw cannot(`under these options ${versionedName(to)} shows another task than the recorded one`);
    },
  };
}
