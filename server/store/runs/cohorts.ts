// A cohort is the records of one append and segment that share their labels and their kind of task, as the
// rollouts of a group do. Labels are indexed, and figures added up, once for each cohort.

import { SOLVED_SCORE } from "../../../envs/core/environment.js";
import { bareName } from "../../../envs/core/names.js";
import type { Labels } from "../../../proto/labels.js";
import { VERDICT_KINDS } from "../../../proto/runs.js";
import { insert, runsOf, type Session, slots, type Value } from "../database.js";
import { outcomeOf, type Place, type RecordRow, type StoredSummary } from "../records/rows.js";
import { labelKeys } from "./matching.js";

/** More than a block can hold. A cohort is numbered after its first record's place, so numbers only rise. */
const BLOCK_SLOTS = 4096;

/** The columns of `record_cohorts` that add up. Each `with_x` counts the records that `x` is the sum of. */
export const SUMS = [
  "episodes",
  "played",
  "finished",
  "reward",
  "with_solved",
  "solved",
  "characters",
  "with_prompt",
  "prompt",
  "with_completion",
  "completion",
  "with_level",
  "level",
  "cut_off",
  ...VERDICT_KINDS.map((kind) => `verdict_${kind}` as const),
] as const;
const EXTREMES = ["started_at", "last_started_at", "lowest", "highest"] as const;
const FIGURES = [...EXTREMES, ...SUMS];

/** `lowest` and `highest` are rewards, and mean nothing while `played` is 0. */
export type Sums = Record<(typeof FIGURES)[number], number>;

const NO_SUMS = Object.fromEntries(FIGURES.map((name) => [name, 0])) as Sums;

type Cohort = { readonly number: number; readonly labels: Labels; readonly members: StoredSummary[] };

/** What one append changes in the cohorts. */
export class CohortsChange {
  private readonly added = new Map<string, Cohort>();
  private readonly doubtful = new Set<number>();

  /** Gives the number of the record's cohort, or 0 for a record with no labels. */
  join(summary: StoredSummary, { segment, block, slot }: Place): number {
    const { labels, env, family, role, mode, buffer } = summary;
    if (!labels) return 0;
    const key = JSON.stringify([segment, env, family, role, mode, buffer, labels]);
    const cohort = this.added.get(key) ?? { number: block * BLOCK_SLOTS + slot, labels, members: [] };
    if (cohort.members.push(summary) === 1) this.added.set(key, cohort);
    return cohort.number;
  }

  /** For a cohort that lost a record to another copy of it. */
  countAgain(cohort: number): void {
    if (cohort > 0) this.doubtful.add(cohort);
  }

  async save(session: Session): Promise<void> {
    const cohorts = [...this.added.values()];
    for (const run of runsOf(cohorts)) await insert(session, "record_cohorts", run.map(valuesOf));
    const index = cohorts.flatMap(({ number, labels }) => labelKeys(labels).map((key) => [key, number]));
    for (const run of runsOf(index)) await insert(session, "record_labels", run);
    for (const cohort of this.doubtful) await recount(session, cohort);
  }
}

function valuesOf({ number, labels, members }: Cohort): Value[] {
  const { env, family, role, mode, buffer } = members[0] as StoredSummary;
  const { run = "", step = "", group = "" } = labels;
  const kind = [env, bareName(env), family, role, mode, buffer];
  return [number, JSON.stringify(labels), run, step, group, ...kind, ...figuresOf(members)];
}

function figuresOf(members: readonly StoredSummary[]): number[] {
  const sums = { ...NO_SUMS, started_at: members[0]?.started_at ?? 0 };
  for (const member of members) {
    const { started_at, total_reward, measures } = member;
    sums.episodes++;
    sums.started_at = Math.min(sums.started_at, started_at);
    sums.last_started_at = Math.max(sums.last_started_at, started_at);
    if (member.steps === 0) continue;
    sums.lowest = sums.played ? Math.min(sums.lowest, total_reward) : total_reward;
    sums.highest = sums.played ? Math.max(sums.highest, total_reward) : total_reward;
    sums.played++;
    sums.finished += Number(outcomeOf(member) !== "unfinished");
    sums.reward += total_reward;
    // A proposal's score is its learnability, so it is neither solved nor unsolved.
    if (member.role !== "propose") {
      sums.with_solved++;
      sums.solved += Number(member.score >= SOLVED_SCORE);
    }
    if (!measures) continue;
    sums.characters += measures.characters;
    sums.cut_off += Number(measures.cut_off ?? 0);
    sums.with_prompt += Number(measures.prompt !== undefined);
    sums.prompt += measures.prompt ?? 0;
    sums.with_completion += Number(measures.completion !== undefined);
    sums.completion += measures.completion ?? 0;
    sums.with_level += Number(measures.level !== undefined);
    sums.level += measures.level ?? 0;
    if (measures.verdict) sums[`verdict_${measures.verdict}`]++;
  }
  return FIGURES.map((name) => sums[name]);
}

async function recount(session: Session, cohort: number): Promise<void> {
  const rows = await session.all<RecordRow>("SELECT * FROM records WHERE cohort > 0 AND cohort = ?", [
    cohort,
  ]);
  const members = rows.map((row) => ({
    ...row,
    measures: row.measures ? JSON.parse(row.measures) : undefined,
  }));
  const columns = FIGURES.map((name) => `${name} = ?`).join(", ");
  await session.run(`UPDATE record_cohorts SET ${columns} WHERE cohort = ?`, [...figuresOf(members), cohort]);
}

/** The labels of each of these cohorts. */
export async function labelsOfCohorts(
  session: Session,
  cohorts: Iterable<number>,
): Promise<Map<number, Labels>> {
  const found = new Map<number, Labels>();
  for (const run of runsOf([...new Set(cohorts)].filter(Boolean))) {
    const rows = await session.all<{ cohort: number; labels: string }>(
      `SELECT cohort, labels FROM record_cohorts WHERE cohort IN ${slots(1, run.length)}`,
      run,
    );
    for (const { cohort, labels } of rows) found.set(cohort, JSON.parse(labels));
  }
  return found;
}

/** Drops the cohorts, with their labels, of the blocks before this one. It is the first of its segment. */
export async function dropCohorts(session: Session, firstBlock: number): Promise<void> {
  const first = firstBlock * BLOCK_SLOTS;
  const rows = await session.all<{ labels: string }>("SELECT labels FROM record_cohorts WHERE cohort < ?", [
    first,
  ]);
  const keys = new Set(rows.flatMap(({ labels }) => labelKeys(JSON.parse(labels))));
  for (const run of runsOf([...keys])) {
    await session.run(`DELETE FROM record_labels WHERE label IN ${slots(1, run.length)} AND cohort < ?`, [
      ...run,
      first,
    ]);
  }
  await session.run("DELETE FROM record_cohorts WHERE cohort < ?", [first]);
}
