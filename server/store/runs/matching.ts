// Conditions on labels. The planners cannot know that a run has a million records and a group has eight, so
// the way to the records is chosen here.

import type { RecordFilter } from "../../../proto/calls.js";
import type { GivenLabels } from "../../../proto/labels.js";
import type { Session } from "../database.js";
import { both, type Condition, conditionOf } from "../records/rows.js";

/** A label's cohorts are counted up to this. */
const MANY_COHORTS = 4096;
/** Up to this many records are sorted for a page. More are met by walking the table in its own order. */
const FEW_RECORDS = 20_000;

/** What `record_labels` holds. A name has no `=`. */
export function labelKeys(labels: GivenLabels = {}): string[] {
  return Object.entries(labels).map(([name, value]) => `${name}=${value}`);
}

export function hasLabels(keys: readonly string[], table: string): Condition {
  const term = `EXISTS (SELECT 1 FROM record_labels WHERE label = ? AND cohort = ${table}.cohort)`;
  return { sql: ["TRUE", ...keys.map(() => term)].join(" AND "), values: keys };
}

/** A condition on `cohort`, led by the rarest label. `common` says that even that one has many cohorts. */
async function inCohorts(
  session: Session,
  keys: readonly string[],
): Promise<Condition & { common: boolean }> {
  let [rarest, fewest] = ["", Infinity];
  for (const key of keys) {
    const [row] = await session.all<{ cohorts: number }>(
      `SELECT count(*) AS cohorts FROM (SELECT 1 FROM record_labels WHERE label = ? LIMIT ${MANY_COHORTS}) AS few`,
      [key],
    );
    if (row && row.cohorts < fewest) [rarest, fewest] = [key, row.cohorts];
  }
  const others = hasLabels(
    keys.filter((key) => key !== rarest),
    "rarest",
  );
  return {
    // `cohort > 0` admits the index that leaves out records with no labels.
    sql: `cohort > 0 AND cohort IN (SELECT cohort FROM record_labels AS rarest WHERE label = ? AND ${others.sql})`,
    values: [rarest, ...others.values],
    common: fewest === MANY_COHORTS,
  };
}

/** The whole filter, for reading every row of `records` or `record_cohorts` that has labels and matches. */
export async function everyMatch(session: Session, filter: RecordFilter): Promise<Condition> {
  const keys = labelKeys(filter.labels);
  const labelled = keys.length > 0 ? await inCohorts(session, keys) : { sql: "cohort > 0", values: [] };
  return both(labelled, conditionOf(filter));
}

/** The filter's labels, for reading one page of `records`. `sorts` says that the table's order is of no use. */
export async function pageMatch(
  session: Session,
  filter: RecordFilter,
  isFirstPage: boolean,
): Promise<Condition & { sorts: boolean }> {
  const keys = labelKeys(filter.labels);
  const walking = { ...hasLabels(keys, "records"), sorts: false };
  if (keys.length === 0) return walking;
  const cohorts = await inCohorts(session, keys);
  if (cohorts.common && !isFirstPage) return walking;
  const [span] = await session.all<{ records: number | null; oldest: number; newest: number }>(
    `SELECT sum(episodes) AS records, min(started_at) AS oldest, max(last_started_at) AS newest
     FROM record_cohorts WHERE ${cohorts.sql}`,
    cohorts.values,
  );
  if (!span?.records || span.records <= FEW_RECORDS) return { ...cohorts, sorts: true };
  // Past the first page the cursor is the better bound.
  const during = isFirstPage
    ? { sql: "started_at BETWEEN ? AND ?", values: [span.oldest, span.newest] }
    : { sql: "started_at >= ?", values: [span.oldest] };
  return { ...both(during, walking), sorts: false };
}
