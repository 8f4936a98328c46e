import type { JsonObject } from "../../../envs/core/json.js";
import type { Client } from "../../typescript/index.js";
import { type Case, caseOf, type Group, planGroups } from "../bench/cases.js";
import { mean } from "../bench/statistics.js";
import { type Comparison, compare } from "../bench/summary.js";
import { habitsOf } from "./habits.js";
import { Journal } from "./journal.js";
import { verdictOf, worstOf } from "./revise.js";
import { bestSomewhere, isEvidence, type Screened } from "./selection.js";
import type { Improvement, ImproveSettings, Round, Version } from "./settings.js";
import { Versions } from "./versions.js";

export type { Evaluation, ImproveEvent, Improvement, ImproveSettings, Round, Version } from "./settings.js";

/** Seeds on which each candidate of a round is tried, once. */
const SCREENING_CASES = 3;

/** What must stay the same for a run to be continued. */
export function setupOf(settings: Omit<ImproveSettings, "folder">): JsonObject {
  const { env, options, instructions, rounds, cases, runs, candidates, testCases, budget } = settings;
  return {
    env,
    options,
    instructions,
    rounds,
    cases,
    runs,
    candidates,
    testCases,
    budget,
    ...settings.setup,
  };
}

/** Revises an agent's instructions round by round, and keeps a revision only if it wins on seeds it never saw. */
export async function improve(client: Client, settings: ImproveSettings): Promise<Improvement> {
  const { cases, runs, candidates = 1, testCases = cases, budget = Infinity, onEvent } = settings;
  const listing = await client.call("list_environments", {});
  const [train, test] = ["train", "test"].map((split) =>
    planGroups(listing, [settings.env], settings.options, split),
  ) as [Group[], Group[]];
  const screening = candidates > 1 ? Math.min(cases, SCREENING_CASES) : 0;
  const draw = caseDrawer(settings.options, train, settings.rounds * (2 * cases + screening) + testCases);
  const most = { round: 3 * cases * runs + (candidates + 1) * screening, test: 2 * testCases * runs };
  if (most.round + most.test > budget) {
    throw new Error(
      `One round and the test can take ${most.round + most.test} episodes. Raise --budget, or lower --cases or --runs.`,
    );
  }
  const journal = await Journal.open(settings.folder, setupOf(settings));
  const versions = new Versions(client, settings, journal);
  onEvent?.({ kind: "planned", episodes: Math.min(budget, settings.rounds * most.round + most.test) });

  async function propose(current: Version, text: string, diagnosis: string): Promise<Version> {
    const candidate = await versions.add(text, diagnosis);
    onEvent?.({ kind: "revised", diagnosis, current, candidate });
    return candidate;
  }

  /** The round's distinct revisions, or its first when none is of use. */
  async function revisionsOf(current: Version, round: number): Promise<Version[]> {
    const { records } = await versions.play(current, "diagnosis", draw(train, cases), runs);
    const seen = [...habitsOf(records), ...worstOf(records).map(verdictOf)].join("\n");
    const written: { text: string; diagnosis?: string }[] = [];
    for (let number = 0; number < candidates; number++) {
      written.push(
        await journal.once(`write/${round}/${number}`, () =>
          settings.write(current.text, records, round, number),
        ),
      );
    }
    const useful = written.filter(({ text }, place) => isNew(text, [current, ...written.slice(0, place)]));
    const revisions: Version[] = [];
    for (const { text, diagnosis = seen } of useful.length > 0 ? useful : written.slice(0, 1)) {
      revisions.push(await propose(current, text, diagnosis));
    }
    return revisions;
  }

  /** Tries each revision on a few cases, combines those that are best on some, and gives the best on average. */
  async function screen(current: Version, revisions: readonly Version[], round: number): Promise<Version> {
    const few = draw(train, screening);
    async function tried(candidate: Version): Promise<Screened<Version>> {
      const { results } = await versions.play(candidate, "screening", few, 1);
      const least = Math.min(...results.map((result) => result.return));
      // A lost episode has no return, and must not help its candidate.
      return {
        candidate,
        returns: few.map(({ seed }) => results.find((result) => result.seed === seed)?.return ?? least),
      };
    }
    const screened: Screened<Version>[] = [];
    for (const revision of revisions) screened.push(await tried(revision));
    const parents = bestSomewhere(screened).map(({ candidate }) => candidate);
    const { combine } = settings;
    if (combine && parents.length > 1) {
      const text = await journal.once(`combine/${round}`, () =>
        combine(
          parents.map((parent) => parent.text),
          round,
        ),
      );
      if (isNew(text, [current, ...revisions])) {
        const why = `It combines ${parents.map(({ id }) => id).join(" and ")}, which are each best on some case.`;
        screened.unshift(await tried(await propose(current, text, why)));
      }
    }
    return screened.reduce((best, other) => (mean(other.returns) > mean(best.returns) ? other : best))
      .candidate;
  }

  const first = await versions.add(settings.instructions);
  const rounds: Round[] = [];
  let current = first;
  for (let round = 1; round <= settings.rounds; round++) {
    if (versions.episodes + most.round + most.test > budget) {
      onEvent?.({ kind: "spent", episodes: versions.episodes });
      break;
    }
    const revisions = await revisionsOf(current, round);
    const candidate =
      revisions.length > 1 ? await screen(current, revisions, round) : (revisions[0] as Version);
    let comparison: Comparison | undefined;
    if (isNew(candidate.text, [current])) {
      const unseen = draw(train, cases);
      const before = await versions.play(current, "validation", unseen, runs);
      const after = await versions.play(candidate, "validation", unseen, runs);
      comparison = compare(before.results, after.results);
    }
    const kept = comparison !== undefined && isEvidence(comparison);
    rounds.push({ current, candidate, comparison, kept });
    onEvent?.({ kind: "decided", current, candidate, comparison, kept });
    if (kept) current = candidate;
  }

  const untouched = draw(test, testCases);
  const before = await versions.play(first, "test", untouched, runs);
  const after = current === first ? before : await versions.play(current, "test", untouched, runs);
  return {
    first,
    last: current,
    rounds,
    episodes: versions.episodes,
    test: compare(before.results, after.results),
  };
}

function isNew(text: string, known: readonly { text: string }[]): boolean {
  return text.trim() !== "" && known.every((other) => other.text.trim() !== text.trim());
}

/** Hands out cases that no earlier draw has had. The groups take turns. */
function caseDrawer(
  options: JsonObject,
  train: readonly Group[],
  needed: number,
): (groups: readonly Group[], count: number) => Case[] {
  const pinned = ["task", "task_id", "index", "split"].find((name) => options[name] !== undefined);
  if (pinned)
    throw new Error(`Improving needs cases that it has not seen, so the option "${pinned}" cannot be set.`);
  const rows = train[0]?.rows ?? Infinity;
  if (needed > rows) {
    throw new Error(
      `These rounds need ${needed} rows, and the task set has ${rows}. Lower --cases or --rounds.`,
    );
  }
  let drawn = 0;
  return (groups, count) =>
    Array.from({ length: count }, () => caseOf(groups[drawn % groups.length] as Group, drawn++));
}
