import { z } from "zod";
import type { Random } from "../../../core/random.js";
import { levelled } from "../levelled.js";
import { range } from "../numbers.js";
import { allowance, checkNumbers, queryTool, refusal } from "./inquiry.js";

/** For each commit from 1, whether its tests fail. */
type History = { fails: boolean[] };

const BRANCHES_FROM = 5;

const runTests = queryTool<{ commit: number }, History>({
  name: "run_tests",
  description: "Runs the tests on the commit with this number, and says whether they pass.",
  input: z.object({ commit: z.int() }),
  answer({ commit }, { fails }) {
    if (commit < 1 || commit > fails.length) return refusal(`Give a commit from 1 to ${fails.length}.`);
    return `The tests ${fails[commit - 1] ? "fail" : "pass"} on commit ${commit}.`;
  },
});

/** A run of commits, each the child of the one before it. Commits count from 0 here. */
type Branch = { first: number; last: number; parents: number[] };

/** Each branch forks from any earlier commit, and most merge in the tip of a branch that is still open. */
function drawBranches(random: Random, count: number, shortest: number, longest: number): Branch[] {
  const branches: Branch[] = [];
  let open: number[] = [];
  for (let first = 0; branches.length < count; ) {
    const parents = new Set(first === 0 ? [] : [random.int(0, first - 1)]);
    const isLast = branches.length === count - 1;
    for (const tip of isLast ? open : random.sample(open, random.chance(0.7) ? 1 : 0)) parents.add(tip);
    const last = first + random.int(shortest, longest) - 1;
    branches.push({ first, last, parents: [...parents].sort((a, b) => a - b) });
    open = [...open.filter((tip) => !parents.has(tip)), last];
    first = last + 1;
  }
  return branches;
}

/** For each commit, a 1 at itself and at each of its ancestors. */
function ancestries(branches: readonly Branch[], count: number): Uint8Array[] {
  const rows: Uint8Array[] = [];
  const table = new Uint8Array(count * count);
  for (const { first, last, parents } of branches) {
    for (let commit = first; commit <= last; commit++) {
      const row = table.subarray(commit * count, (commit + 1) * count);
      for (const parent of commit === first ? parents : [commit - 1]) {
        const above = rows[parent] as Uint8Array;
        for (let older = 0; older <= parent; older++) if (above[older]) row[older] = 1;
      }
      row[commit] = 1;
      rows.push(row);
    }
  }
  return rows;
}

/** The most runs needed when each tests the first suspect that splits the suspects most evenly. */
function runsNeeded(suspects: readonly number[], rows: readonly Uint8Array[]): number {
  if (suspects.length === 1) return 0;
  let best = { row: rows[0] as Uint8Array, smaller: 0 };
  for (const commit of suspects) {
    const row = rows[commit] as Uint8Array;
    let inside = 0;
    for (const suspect of suspects) inside += row[suspect] as number;
    const smaller = Math.min(inside, suspects.length - inside);
    if (smaller > best.smaller) best = { row, smaller };
  }
  const sides = [0, 1].map((side) => suspects.filter((suspect) => best.row[suspect] === side));
  return 1 + Math.max(...sides.map((side) => runsNeeded(side, rows)));
}

function historyText(branches: readonly Branch[]): string {
  if (branches.length === 1) return "Each commit's parent is the one before it.";
  const lines = branches
    .slice(1)
    .map(({ first, parents }) => `${first + 1}: ${parents.map((parent) => parent + 1).join(", ")}`);
  return `Each commit's parent is the one before it, except for these, whose parents are listed:\n${lines.join("\n")}`;
}

export const firstBadCommit = levelled({
  name: "first_bad_commit",
  task_type: "reasoning",
  description: "Find the commit that brought in a bug, in a history with branches and merges.",
  max_level: 30,
  tools: [runTests],
  shortcuts: {
    one_by_one: "test commits from the first, then guess",
    straight_line: "bisect by number, as if there were no branches",
  },
  check: checkNumbers("in order", "commit"),
  generate(random, level) {
    const branches =
      level < BRANCHES_FROM
        ? drawBranches(random, 1, 6 * 2 ** level, 8 * 2 ** level)
        : drawBranches(random, 3 + 2 * level, 1, 3 + Math.ceil(140 / level));
    const count = (branches.at(-1) as Branch).last + 1;
    const rows = ancestries(branches, count);
    const culprit = random.int(0, count - 1);
    // These stand in the question. Among level 0's few commits, barring them would point to the answer.
    if (level > 0 && level < BRANCHES_FROM && (culprit === 0 || culprit === count - 1)) return undefined;
    const fails = rows.map((row) => row[culprit] === 1);
    return {
      question:
        `A project has ${count} commits, numbered 1 to ${count}. One of them brought in a bug: the tests fail ` +
        `on that commit and on all that descend from it, and pass on the others. ${historyText(branches)}\n` +
        "Use the run_tests tool to find the commit that brought in the bug. Answer with its number.",
      expected: String(culprit + 1),
      hidden: { fails },
      key: [branches, culprit],
      guesses: level < BRANCHES_FROM ? {} : { straight_line: bisected(fails) },
      ...allowance(runsNeeded(range(count), rows)),
    };
  },
});

function bisected(fails: readonly boolean[]): number {
  let [low, high] = [1, fails.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (fails[middle - 1]) high = middle;
    else low = middle + 1;
  }
  return low;
}
