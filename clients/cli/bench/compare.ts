import { canonicalJson } from "../../../envs/core/json.js";
import { decimal, interval, percent, signed } from "../../agents/bench/figures.js";
import { type Report, readReport } from "../../agents/bench/folder.js";
import type { Result } from "../../agents/bench/result.js";
import { type Change, compare, scopesOf, within } from "../../agents/bench/summary.js";
import { formatTable, print } from "../terminal/output.js";

/** Compares each run's model, or its last baseline where it has none. */
export async function compareRuns(beforePath: string, afterPath: string): Promise<void> {
  const [before, after] = [await readReport(beforePath), await readReport(afterPath)];
  const rows = scopesOf(before.setup.groups).flatMap((scope) => {
    const found = compare(within(scope, mainResults(before)), within(scope, mainResults(after)));
    if (!found) return [];
    return [
      [
        scope.env,
        scope.group,
        String(found.pairs),
        ...cells(found.solve_rate, percent),
        ...cells(found.return, decimal),
      ],
    ];
  });
  if (rows.length === 0) {
    throw new Error(
      "The two runs have no seed of one environment in common. Run both with the same --env and --seed.",
    );
  }
  print(
    `Before: ${before.setup.agents.at(-1)} in ${beforePath}\nAfter:  ${after.setup.agents.at(-1)} in ${afterPath}\n`,
  );
  const header = [
    "env",
    "group",
    "seeds",
    "solved",
    "change",
    "95% interval",
    "return",
    "change",
    "95% interval",
  ];
  print(formatTable([header, ...rows], 2));
  if (tasksDiffer(before, after))
    print("\nThe runs differ in their options or task sets, so a pair may hold two tasks.");
}

function mainResults({ setup, results }: Report): Result[] {
  return results.filter(({ agent }) => agent === setup.agents.at(-1));
}

function cells({ before, after, difference }: Change, show: (value: number) => string): string[] {
  const showChange = (value: number): string => signed(show(value));
  return [`${show(before)} -> ${show(after)}`, showChange(difference.mean), interval(difference, showChange)];
}

function tasksDiffer({ setup: before }: Report, { setup: after }: Report): boolean {
  if (canonicalJson(before.task_sets) !== canonicalJson(after.task_sets)) return true;
  return before.groups.some((group) => {
    const other = after.groups.find(({ env, label }) => env === group.env && label === group.label);
    return other && canonicalJson(other) !== canonicalJson(group);
  });
}
