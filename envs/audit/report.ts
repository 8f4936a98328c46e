/** What makes a set unfit to train on, in the order shown. */
export const FINDINGS = {
  does_not_load: "do not load",
  cannot_be_graded: "cannot be graded",
  own_answer_unpaid: "do not pay their own answer",
  own_solution_unpaid: "do not pay their own solution",
  corrupted_answer_paid: "pay a corrupted answer",
  empty_reply_paid: "pay an empty reply",
  echo_paid: "pay the question sent back",
  duplicate: "repeat an earlier row",
  duplicate_across_splits: "repeat a row of another split",
  commonest_answer: "are solved by one and the same answer",
} as const;

/** What is worth a look, and fails no audit. */
export const WARNINGS = {
  doubtful: "load with a doubt",
  order_ignored: "ask for an order that their grader ignores",
  twin_choices: "list the right choice twice",
  not_checked: "are graded by the caller, and were not checked",
} as const;

export type Kind = keyof typeof FINDINGS | keyof typeof WARNINGS;
export type Example = { readonly where: string; readonly detail: string };
export type Entry = { readonly kind: Kind; readonly count: number; readonly examples: readonly Example[] };

export type AuditReport = {
  readonly env: string;
  /** Those that load. */
  readonly rows: number;
  readonly findings: readonly Entry[];
  readonly warnings: readonly Entry[];
  /** Absent when no row has an expected answer. */
  readonly commonest?: { readonly answer: string; readonly solves: number; readonly share: number };
};

/** Counts the rows of each kind, and keeps the first few. */
export class Tally {
  readonly #entries = new Map<Kind, { kind: Kind; count: number; examples: Example[] }>();
  readonly #examples: number;

  constructor(examples: number) {
    this.#examples = examples;
  }

  add(kind: Kind, example: Example, count = 1): void {
    const entry = this.#entries.get(kind) ?? { kind, count: 0, examples: [] };
    this.#entries.set(kind, entry);
    entry.count += count;
    if (entry.examples.length < this.#examples) entry.examples.push(example);
  }

  of(kinds: typeof FINDINGS | typeof WARNINGS): Entry[] {
    return Object.keys(kinds).flatMap((kind) => this.#entries.get(kind as Kind) ?? []);
  }
}

export function reportText({ env, rows, findings, warnings, commonest }: AuditReport): string {
  const titles: Record<Kind, string> = { ...FINDINGS, ...WARNINGS };
  const section = (label: string, { kind, count, examples }: Entry): string =>
    [
      `${label}: rows that ${titles[kind]}: ${count}`,
      ...examples.map(({ where, detail }) => `  ${where}: ${detail}`),
    ].join("\n");
  const guess =
    commonest &&
    ` The commonest answer, ${JSON.stringify(commonest.answer)}, solves ${commonest.solves} (${(100 * commonest.share).toFixed(1)}%).`;
  return [
    `Rows played in ${env}: ${rows}.${guess ?? ""}`,
    ...findings.map((entry) => section("FINDING", entry)),
    ...warnings.map((entry) => section("Warning", entry)),
    ...(findings.length === 0 ? ["No findings."] : []),
  ].join("\n\n");
}
