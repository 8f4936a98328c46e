import { GymError } from "../../../envs/core/errors.js";
import { isJsonObject, type JsonObject } from "../../../envs/core/json.js";
import { bareName, versionedName } from "../../../envs/core/names.js";
import type { EnvironmentInfo, ResponseOf } from "../../../proto/calls.js";

type Listing = ResponseOf<"list_environments">;

/** Each group draws from its own block of seeds, so that no two groups share a task. */
export const GROUP_SEEDS = 1_000_000;

/** Options that name the task's source. A source has no split and no difficulty to choose. */
const SOURCES = ["task", "task_id", "task_set", "buffer"];

/** Episodes that are reported together: an environment at one difficulty or mode. */
export type Group = {
  /** The versioned name. */
  readonly env: string;
  /** The difficulty or mode. Empty when the environment is not divided. */
  readonly label: string;
  readonly options: JsonObject;
  readonly first_seed: number;
  /** Present when the tasks are a task set's rows. */
  readonly rows?: number;
};

/** One task, named by its seed and options. */
export type Case = {
  readonly env: string;
  readonly group: string;
  readonly seed: number;
  readonly options: JsonObject;
};

export function caseOf(group: Group, number: number): Case {
  const options = group.rows === undefined ? group.options : { ...group.options, index: number };
  return { env: group.env, group: group.label, seed: group.first_seed + number, options };
}

/** Divides the named environments, or the newest version of each, into groups. Each gets the options that it knows. */
export function planGroups(
  listing: Listing,
  names: readonly string[],
  options: JsonObject,
  split: string,
): Group[] {
  const source = SOURCES.find((name) => name in options);
  if (source && names.length === 0) {
    throw new GymError("INVALID_OPTIONS", `Option "${source}" is for one environment. Name it with --env.`);
  }
  const wanted = names.length > 0 ? names : listing.environments.map(({ name }) => name);
  const environments = [...new Set(wanted.map((name) => findEnvironment(listing, name)))];
  const known = new Set(environments.flatMap((info) => Object.keys(optionsOf(info))));
  const unknown = Object.keys(options).find((name) => !known.has(name));
  if (unknown) {
    throw new GymError("INVALID_OPTIONS", `Unknown option "${unknown}" (known: ${[...known].join(", ")}).`);
  }
  return environments.flatMap((info) => groupsOf(info, listing, options, split));
}

function groupsOf(info: EnvironmentInfo, listing: Listing, given: JsonObject, split: string): Group[] {
  const schema = optionsOf(info);
  const own = Object.fromEntries(Object.entries(given).filter(([name]) => name in schema));
  const generated = !SOURCES.some((name) => name in own);
  const options: JsonObject = generated && "split" in schema ? { split, ...own } : own;
  const rows = "index" in own ? undefined : listing.task_sets.find(({ name }) => name === own.task_set)?.rows;
  const group = { env: versionedName(info), label: "", options, first_seed: 0, rows };

  const byDifficulty = generated && !("family" in own) && !("level" in own);
  const axis = "mode" in schema ? "mode" : byDifficulty ? "difficulty" : "";
  const property = schema[axis];
  const labels = isJsonObject(property) && Array.isArray(property.enum) ? property.enum : [];
  const groups = labels
    .map((value, place) => ({
      ...group,
      label: String(value),
      options: { ...options, [axis]: value },
      first_seed: place * GROUP_SEEDS,
    }))
    .filter((divided) => !(axis in own) || divided.options[axis] === own[axis]);
  return groups.length > 0 ? groups : [group];
}

/** A bare name means the newest version. */
export function servedAs({ environments }: Listing, name: string): EnvironmentInfo | undefined {
  return environments
    .filter((info) => [info.name, versionedName(info)].includes(name))
    .sort((a, b) => b.version - a.version)[0];
}

export function findEnvironment(listing: Listing, name: string): EnvironmentInfo {
  const found = servedAs(listing, name);
  if (found) return found;
  const newest = servedAs(listing, bareName(name));
  const fix = newest ? ` Use "${newest.name}", which means ${versionedName(newest)}.` : "";
  const known = listing.environments.map(versionedName).join(", ");
  throw new GymError("UNKNOWN_ENVIRONMENT", `Unknown environment "${name}" (known: ${known}).${fix}`);
}

function optionsOf({ options_schema }: EnvironmentInfo): JsonObject {
  return isJsonObject(options_schema.properties) ? options_schema.properties : {};
}
