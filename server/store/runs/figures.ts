// The figures of a run, added up from its cohorts.

import type { RecordFilter } from "../../../proto/calls.js";
import {
  type GroupPage,
  type RunFigures,
  type RunInfo,
  type RunSummary,
  type TaskKind,
  VERDICT_KINDS,
} from "../../../proto/runs.js";
import type { Session } from "../database.js";
import { SUMS, type Sums } from "./cohorts.js";
import { everyMatch } from "./matching.js";

/** Rewards that differ by less than this differ by rounding alone. */
export const NO_SPREAD = 1e-9;
export const NO_KIND: TaskKind = { env: "", family: "", role: "", mode: "" };

const KIND = "env, family, role, mode";
const ADDED_UP = `min(started_at) AS started_at, ${SUMS.map((name) => `sum(${name}) AS ${name}`).join(", ")},
  min(CASE WHEN played > 0 THEN lowest END) AS lowest, max(CASE WHEN played > 0 THEN highest END) AS highest`;
/** Of a row that holds one group. An episode that is alone has no spread to lack. */
const IS_GROUP = "CASE WHEN group_name <> '' AND played > 1 THEN 1 ELSE 0 END";
const IS_FLAT = `CASE WHEN highest - lowest < ${NO_SPREAD} THEN ${IS_GROUP} ELSE 0 END`;

type Names = TaskKind & { readonly step: string; readonly group_name?: string };
type Row = Names & Sums & { group_count: number; flat_count: number };

/** Step 9 comes before step 10. */
const inOrder = new Intl.Collator("en", { numeric: true }).compare;

export async function listRuns(session: Session, filter: RecordFilter): Promise<RunInfo[]> {
  const { sql, values } = await everyMatch(session, filter);
  const rows = await session.all<Sums & { run: string; steps: number }>(
    `SELECT run, min(started_at) AS started_at, max(last_started_at) AS last_started_at,
       count(DISTINCT nullif(step, '')) AS steps, sum(episodes) AS episodes, sum(played) AS played,
       sum(reward) AS reward, sum(with_solved) AS with_solved, sum(solved) AS solved
     FROM record_cohorts WHERE ${sql} AND episodes > 0 AND run <> '' GROUP BY run ORDER BY 3 DESC, run`,
    values,
  );
  return rows.map(({ run, started_at, last_started_at, steps, episodes, ...sums }) => ({
    run,
    started_at,
    last_started_at,
    steps,
    episodes,
    ...means({ mean_reward: [sums.reward, sums.played], solve_rate: [sums.solved, sums.with_solved] }),
  }));
}

export async function summarizeRun(
  session: Session,
  filter: RecordFilter,
  familiesByStep: boolean,
): Promise<RunSummary> {
  const { sql, values } = await everyMatch(session, filter);
  const rows = await session.all<Row>(
    `SELECT step, ${KIND}, ${ADDED_UP}, sum(${IS_GROUP}) AS group_count, sum(${IS_FLAT}) AS flat_count
     FROM (SELECT step, group_name, ${KIND}, ${ADDED_UP} FROM record_cohorts WHERE ${sql} AND episodes > 0
           GROUP BY run, step, group_name, ${KIND}) AS each_group
     GROUP BY step, ${KIND} ORDER BY ${KIND}`,
    values,
  );
  const kindOf = ({ env, family, role, mode }: Row): Names => ({ env, family, role, mode, step: "" });
  const byStep = (a: RunFigures, b: RunFigures): number => inOrder(a.step, b.step);
  const stepped = rows.filter(({ step }) => step !== "");
  return {
    total: figuresOf(joined(rows, { ...NO_KIND, step: "" })),
    steps: joinedBy(stepped, ({ step }) => ({ ...NO_KIND, step })).sort(byStep),
    families: joinedBy(rows, kindOf),
    families_by_step: familiesByStep ? stepped.map(figuresOf).sort(byStep) : [],
  };
}

export async function listGroups(
  session: Session,
  filter: RecordFilter,
  offset: number,
  limit: number,
): Promise<GroupPage> {
  const { sql, values } = await everyMatch(session, filter);
  const groups = `FROM record_cohorts WHERE ${sql} AND episodes > 0 AND group_name <> ''
    GROUP BY run, step, group_name, ${KIND}`;
  const rows = await session.all<Row>(
    `SELECT *, ${IS_GROUP} AS group_count, ${IS_FLAT} AS flat_count
     FROM (SELECT step, group_name, ${KIND}, min(cohort) AS first_cohort, ${ADDED_UP} ${groups}) AS each_group
     ORDER BY first_cohort LIMIT ? OFFSET ?`,
    [...values, limit, offset],
  );
  const [count] = await session.all<{ total: number }>(
    `SELECT count(*) AS total FROM (SELECT 1 ${groups}) AS each_group`,
    values,
  );
  return { groups: rows.map(figuresOf), total: count?.total ?? 0 };
}

function joinedBy(rows: readonly Row[], namesOf: (row: Row) => Names): RunFigures[] {
  const parts = new Map<string, Row[]>();
  for (const row of rows) {
    const key = JSON.stringify(namesOf(row));
    if (!parts.get(key)?.push(row)) parts.set(key, [row]);
  }
  return [...parts].map(([key, part]) => figuresOf(joined(part, JSON.parse(key))));
}

function joined(rows: readonly Row[], names: Names): Row {
  const sum = { ...names, started_at: rows[0]?.started_at ?? 0, lowest: Infinity, highest: -Infinity } as Row;
  for (const name of [...SUMS, "group_count", "flat_count"] as const) {
    sum[name] = rows.reduce((total, row) => total + row[name], 0);
  }
  for (const row of rows) {
    sum.started_at = Math.min(sum.started_at, row.started_at);
    if (row.played === 0) continue;
    sum.lowest = Math.min(sum.lowest, row.lowest);
    sum.highest = Math.max(sum.highest, row.highest);
  }
  return sum;
}

function figuresOf(row: Row): RunFigures {
  const { step, group_name = "", env, family, role, mode, started_at, episodes, played, finished } = row;
  const verdicts = VERDICT_KINDS.map((kind) => [kind, row[`verdict_${kind}`]]).filter(([, count]) => count);
  return {
    step,
    group: group_name,
    env,
    family,
    role,
    mode,
    started_at,
    episodes,
    played,
    finished,
    ...(played > 0 && { lowest_reward: row.lowest, highest_reward: row.highest }),
    ...means({
      mean_reward: [row.reward, played],
      solve_rate: [row.solved, row.with_solved],
      mean_characters: [row.characters, played],
      mean_prompt_tokens: [row.prompt, row.with_prompt],
      mean_completion_tokens: [row.completion, row.with_completion],
      cut_off_share: [row.cut_off, played],
      mean_level: [row.level, row.with_level],
      no_spread_share: [row.flat_count, row.group_count],
    }),
    verdicts: Object.fromEntries(verdicts),
    groups: row.group_count,
  };
}

/** A mean of nothing is left out. */
function means<Name extends keyof RunFigures>(
  parts: Record<Name, [sum: number, count: number]>,
): Partial<Record<Name, number>> {
  const found: Partial<Record<Name, number>> = {};
  for (const name in parts) {
    const [sum, count] = parts[name];
    if (count > 0) found[name] = sum / count;
  }
  return found;
}
