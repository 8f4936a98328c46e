import { describePlacement } from "../models/provider.js";
import type { Report } from "./folder.js";
import { type Estimate, groupBy } from "./statistics.js";
import type { Row } from "./summary.js";

/** Cells of text, the header first. The terminal and the page show the same ones. */
export type Table = readonly (readonly string[])[];

export const percent = (share: number): string => `${Math.round(share * 100)}%`;

export function decimal(value: number, digits = 2): string {
  return value.toFixed(digits).replace(/^-(?=[0.]+$)/, "");
}

export function signed(text: string): string {
  return text.startsWith("-") ? text : `+${text}`;
}

export function interval({ low, high }: Estimate, show: (value: number) => string): string {
  return low === undefined || high === undefined ? "no interval" : `${show(low)} to ${show(high)}`;
}

/** One table for each environment, since each has its own reward parts. */
export function tablesOf({ rows, setup }: Report): { env: string; rows: Row[]; table: Table }[] {
  return [...groupBy(rows, ({ env }) => env)].map(([env, own]) => {
    const parts = [...new Set(own.flatMap(({ means }) => Object.keys(means?.parts ?? {})))].sort();
    const hasBudget = own.some(({ means }) => means?.budget_spent !== undefined);
    type Column = [string, (means: NonNullable<Row["means"]>, row: Row) => string];
    const budget: Column[] = [["budget", (means) => decimal(means.budget_spent ?? 0, 1)]];
    const tokens: Column[] = [
      ["tokens in", (means) => decimal(means.prompt_tokens, 0)],
      ["tokens out", (means) => decimal(means.completion_tokens, 0)],
      ["cut off", (_, row) => String(row.cut_off)],
    ];
    const columns: Column[] = [
      ["solved", (means) => percent(means.solve_rate.mean)],
      ["95% interval", (means) => interval(means.solve_rate, percent)],
      ["return", (means) => decimal(means.return.mean)],
      ...parts.map((name): Column => [name, (means) => decimal(means.parts[name] ?? 0, 3)]),
      ...(hasBudget ? budget : []),
      ["steps", (means) => decimal(means.steps, 1)],
      ...(setup.model ? tokens : []),
    ];
    const body = own.map((row) => [
      row.group,
      row.agent,
      String(row.episodes),
      ...columns.map(([, cell]) => (row.means ? cell(row.means, row) : "-")),
      String(row.lost),
    ]);
    return {
      env,
      rows: own,
      table: [["group", "agent", "n", ...columns.map(([name]) => name), "lost"], ...body],
    };
  });
}

/** What a reader must know to trust the tables. */
export function remarksOf({ setup, placement, planned, results, losses }: Report): string[] {
  const remarks: string[] = [];
  if (setup.model) {
    const { name, provider, digest, sampling } = setup.model;
    const settings = Object.entries(sampling).flatMap(([key, value]) =>
      value === undefined ? [] : `${key} ${value}`,
    );
    const about = [provider, digest.slice(0, 12), ...settings].filter(Boolean).join(", ");
    remarks.push(`${name} (${about}) ran on ${describePlacement(placement ?? { kind: "unloaded" })}.`);
  }
  const cutOff = results.reduce((sum, result) => sum + result.cut_off, 0);
  if (cutOff > 0)
    remarks.push(`Completions cut off at their length limit, and scored as they were: ${cutOff}.`);
  for (const [cause, lost] of groupBy(losses, (loss) => loss.cause)) {
    remarks.push(
      `Episodes lost (${cause}), and left out of every figure: ${lost.length}. ${lost[0]?.message}`,
    );
  }
  const unplayed = planned - results.length - losses.length;
  if (unplayed > 0)
    remarks.push(`The run is unfinished: ${unplayed} of ${planned} episodes are still to play.`);
  return remarks;
}
