// Counts the records that the cap dropped, or that were never written. `record_losses` has them by run and kind,
// labelled or not. Each cohort counts its own too, for a filter with other labels.

import { hash } from "node:crypto";
import { bareName } from "../../../envs/core/names.js";
import type { RecordFilter } from "../../../proto/calls.js";
import { insert, type Session } from "../database.js";
import { BLOCK_SLOTS } from "../runs/cohorts.js";
import { everyMatch } from "../runs/matching.js";
import type { Tally } from "../runs/tallies.js";
import { both, type Condition, conditionOf } from "./rows.js";

type Loss = Omit<Tally, "labels" | "sums"> & { readonly run: string; readonly records: number };

export async function countLosses(session: Session, losses: readonly Loss[]): Promise<void> {
  const counts = new Map<string, number>();
  for (const { run, env, family, role, mode, buffer, outcome, records } of losses) {
    const key = JSON.stringify([run, env, bareName(env), family, role, mode, buffer, outcome]);
    counts.set(key, (counts.get(key) ?? 0) + records);
  }
  for (const [key, records] of counts) {
    const [run, ...kind] = JSON.parse(key);
    await insert(
      session,
      "record_losses",
      [[run, hash("sha1", key, "base64"), ...kind, records]],
      "ON CONFLICT (run, kind) DO UPDATE SET records = record_losses.records + excluded.records",
    );
  }
}

/** Counts the records of the segments before this one, which are about to be dropped. */
export async function countDropped(
  session: Session,
  firstBlock: number,
  kept: { readonly segment: number; readonly first_block: number },
): Promise<void> {
  const losses = await session.all<Loss>(
    `SELECT run, env, family, role, mode, buffer, outcome, count(*) AS records
     FROM (SELECT coalesce((SELECT run FROM record_cohorts WHERE cohort = records.cohort), '') AS run,
             env, family, role, mode, buffer, outcome FROM records WHERE segment < ?) AS dropped
     GROUP BY run, env, family, role, mode, buffer, outcome`,
    [kept.segment],
  );
  await countLosses(session, losses);
  await session.run("UPDATE record_cohorts SET dropped = episodes WHERE cohort >= ? AND cohort < ?", [
    firstBlock * BLOCK_SLOTS,
    kept.first_block * BLOCK_SLOTS,
  ]);
}

/** With an `outcome` and a label other than `run`, it counts the records of every outcome. */
export async function droppedOf(session: Session, filter: RecordFilter): Promise<number> {
  const sum = async (what: string, { sql, values }: Condition): Promise<number> =>
    (await session.all<{ sum: number | null }>(`SELECT ${what} WHERE ${sql}`, values))[0]?.sum ?? 0;
  const { run, ...others } = filter.labels ?? {};
  const ofRun = run === undefined ? { sql: "TRUE", values: [] } : { sql: "run = ?", values: [String(run)] };
  const lost = await sum("sum(records) AS sum FROM record_losses", both(ofRun, conditionOf(filter)));
  if (lost === 0 || Object.keys(others).length === 0) return lost;
  const cohorts = await everyMatch(session, { ...filter, outcome: undefined });
  return sum("sum(dropped) AS sum FROM record_cohorts", cohorts);
}

export async function droppedByRun(session: Session, filter: RecordFilter): Promise<Map<string, number>> {
  const byLabels = Object.keys(filter.labels ?? {}).length > 0;
  const { sql, values } = byLabels ? await everyMatch(session, filter) : conditionOf(filter);
  const counted = byLabels
    ? "sum(dropped) AS sum FROM record_cohorts"
    : "sum(records) AS sum FROM record_losses";
  const rows = await session.all<{ run: string; sum: number }>(
    `SELECT run, ${counted} WHERE ${sql} GROUP BY run`,
    values,
  );
  return new Map(rows.map(({ run, sum }) => [run, sum]));
}
