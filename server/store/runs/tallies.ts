// The figures of episodes whose records the store does not hold. They are small enough to keep when a record is not.

import { bareName } from "../../../envs/core/names.js";
import type { RecordFilter } from "../../../proto/calls.js";
import type { Labels } from "../../../proto/labels.js";
import type { RecordSummary } from "../../../proto/record.js";
import { outcomeOf, type StoredSummary } from "../records/rows.js";
import { countIn, type Sums, sumsOf } from "./sums.js";

export type Tally = Pick<RecordSummary, "env" | "family" | "role" | "mode" | "buffer" | "labels"> & {
  readonly outcome: string;
  readonly sums: Sums;
};

/** Past this many, further episodes are told apart only by their run and step, which bounds the memory. */
const MOST_DETAILED = 50_000;

export class Tallies {
  readonly #tallies = new Map<string, Tally>();

  get size(): number {
    return this.#tallies.size;
  }

  add(summary: StoredSummary): void {
    const { env, family, role, mode, buffer } = summary;
    const labels = this.size < MOST_DETAILED ? summary.labels : runAndStep(summary.labels);
    const names = { env, family, role, mode, buffer, outcome: outcomeOf(summary), labels };
    const key = JSON.stringify(names);
    const known = this.#tallies.get(key);
    if (known) countIn(known.sums, summary);
    else this.#tallies.set(key, { ...names, sums: sumsOf([summary]) });
  }

  list(): Tally[] {
    return [...this.#tallies.values()];
  }
}

function runAndStep(labels: Labels | undefined): Labels | undefined {
  return labels?.run ? { run: labels.run, ...(labels.step && { step: labels.step }) } : undefined;
}

/** As the store reads a filter. */
export function matches(tally: Tally, filter: RecordFilter): boolean {
  const { env, role, labels = {} } = filter;
  return (
    (!env || env === tally.env || env === bareName(tally.env)) &&
    (!role || (role === "propose") === (tally.role === "propose")) &&
    (["family", "buffer", "outcome"] as const).every(
      (name) => !filter[name] || filter[name] === tally[name],
    ) &&
    Object.entries(labels).every(([name, value]) => tally.labels?.[name] === String(value))
  );
}

export function episodesIn(tallies: readonly Tally[]): number {
  return tallies.reduce((count, { sums }) => count + sums.episodes, 0);
}
