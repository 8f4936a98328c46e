import type { JsonObject } from "../../../envs/core/json.js";
import { versionedName } from "../../../envs/core/names.js";
import type { ResponseOf } from "../../../proto/calls.js";
import type { Agent } from "../agent.js";
import type { Group } from "./cases.js";
import { estimateLevel, type LevelEstimate, nextLevel, type Trial } from "./level-search.js";
import type { Job } from "./play-jobs.js";
import { type Loss, type Result, slotKey } from "./result.js";

type Family = { name: string; max_level?: number; needs_search?: boolean; tools?: unknown };

/** The search for one agent's highest level in one family. */
export type Search = {
  readonly agent: Agent;
  readonly env: string;
  readonly family: string;
  readonly top: number;
  readonly options: JsonObject;
  /** One for each of its episodes. */
  readonly seeds: readonly number[];
};

export type LevelRow = {
  readonly agent: string;
  readonly env: string;
  readonly family: string;
  readonly top: number;
  readonly episodes: number;
  readonly planned: number;
  readonly losses?: readonly Loss[] | undefined;
  /** Absent when no episode was scored. */
  readonly estimate?: LevelEstimate | undefined;
};

type Scored = ReadonlyMap<string, Result>;

/** A search for each agent and each levelled family that the groups' options allow. */
export function planSearches(
  listing: ResponseOf<"list_environments">,
  groups: readonly Group[],
  players: readonly ((env: string) => Agent)[],
  seeds: readonly number[],
): Search[] {
  const searches = listing.environments.flatMap((info) => {
    const env = versionedName(info);
    const group = groups.find((candidate) => candidate.env === env);
    if (!group || ["task", "task_id", "task_set", "level"].some((name) => name in group.options)) return [];
    const { difficulty: _, ...options } = group.options;
    const canSearch = Array.isArray(options.tools)
      ? options.tools.includes("search_tool")
      : options.interface !== "code_fence";
    const playable = ({ name, needs_search, tools }: Family): boolean =>
      name === (options.family ?? name) &&
      (options.interface === "single_turn" ? !needs_search && !tools : canSearch || !needs_search);
    return ((info.catalog?.families ?? []) as Family[])
      .filter(playable)
      .flatMap(({ name: family, max_level: top }) =>
        top === undefined
          ? []
          : players.map((agentFor) => ({ agent: agentFor(env), env, family, top, options, seeds })),
      );
  });
  if (searches.length > 0) return searches;
  throw new Error("--levels needs families with levels. Play selfevo, with no task or level of your own.");
}

const groupOf = ({ family }: { readonly family: string }): string => `levels/${family}`;

function resultAt(search: Search, seed: number, scored: Scored): Result | undefined {
  return scored.get(
    slotKey({ agent: search.agent.label, env: search.env, group: groupOf(search), seed, run: 0 }),
  );
}

function trialsOf(search: Search, scored: Scored): Trial[] {
  return search.seeds
    .flatMap((seed) => resultAt(search, seed, scored) ?? [])
    .map(({ level = 0, solved }) => ({ level, solved }));
}

function lossesOf(search: Search, losses: readonly Loss[]): Loss[] {
  return losses.filter(
    ({ agent, env, group }) =>
      agent === search.agent.label && env === search.env && group === groupOf(search),
  );
}

/**
 * The episodes of one seed that are still to play, each at the level that the results so far point to. A lost
 * episode steers as a failure does, or the search would stay at a level that cannot be played.
 */
export function jobsAt(
  searches: readonly Search[],
  seed: number,
  scored: Scored,
  losses: readonly Loss[],
): Job[] {
  return searches
    .filter((search) => !resultAt(search, seed, scored))
    .map((search) => {
      const { agent, env, family, top } = search;
      const lost = lossesOf(search, losses).map(({ level = 0 }) => ({ level, solved: false }));
      const level = nextLevel([...trialsOf(search, scored), ...lost], top);
      const options = { ...search.options, family, level };
      return { agent, env, group: groupOf(search), seed, options, run: 0 };
    });
}

/** A stored row, with its estimate made again from the results of its episodes. */
export function recountedLevel(row: LevelRow, results: readonly Result[]): LevelRow {
  const trials = results
    .filter(({ agent, env, group }) => agent === row.agent && env === row.env && group === groupOf(row))
    .map(({ level = 0, solved }) => ({ level, solved }));
  return trials.length > 0
    ? { ...row, episodes: trials.length, estimate: estimateLevel(trials, row.top) }
    : row;
}

export function levelRow(search: Search, scored: Scored, lost: readonly Loss[]): LevelRow {
  const { agent, env, family, top, seeds } = search;
  const trials = trialsOf(search, scored);
  const estimate = trials.length > 0 ? estimateLevel(trials, top) : undefined;
  const losses = lossesOf(search, lost);
  return {
    agent: agent.label,
    env,
    family,
    top,
    episodes: trials.length,
    planned: seeds.length,
    losses,
    estimate,
  };
}
