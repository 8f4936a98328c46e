import { levelled } from "../levelled.js";
import { COPY, numberDraft } from "../number-draft.js";
import { range, sum } from "../numbers.js";
import { label } from "../wording.js";

type Job = { readonly hours: number; readonly due: number; readonly fine: number };

/** Below this level there are so few plans that the dearest jobs first is nearly always the best. */
const GREEDY_LEVEL = 2;

const byDue = (jobs: readonly Job[]): Job[] => jobs.toSorted((a, b) => a.due - b.due);
const allFines = (jobs: readonly Job[]): number => sum(jobs.map(({ fine }) => fine));

/** The jobs that are on time can be done in order of their deadlines (Lawler and Moore). */
function leastFines(jobs: readonly Job[]): number {
  const saved = new Int32Array(1 + Math.max(...jobs.map(({ due }) => due))).fill(-allFines(jobs));
  saved[0] = 0;
  for (const { hours, due, fine } of byDue(jobs)) {
    for (let end = due; end >= hours; end--) {
      saved[end] = Math.max(saved[end] as number, (saved[end - hours] as number) + fine);
    }
  }
  return allFines(jobs) - saved.reduce((a, b) => Math.max(a, b));
}

function finesInOrder(jobs: readonly Job[]): number {
  let [time, fines] = [0, 0];
  for (const { hours, due, fine } of jobs) {
    time += hours;
    if (time > due) fines += fine;
  }
  return fines;
}

/** Keeps each job, best first, if all that are kept can still be on time. */
function greedy(jobs: readonly Job[], rank: (job: Job) => number): number {
  let kept: Job[] = [];
  for (const job of jobs.toSorted((a, b) => rank(b) - rank(a))) {
    const tried = byDue([...kept, job]);
    if (finesInOrder(tried) === 0) kept = tried;
  }
  return allFines(jobs) - allFines(kept);
}

export const scheduling = levelled({
  name: "scheduling",
  task_type: "reasoning",
  description: "Order jobs so that the fines for missed deadlines are least. Levels add jobs.",
  max_level: 40,
  retries_from: 7,
  shortcuts: {
    by_deadline: "do the jobs in order of their deadlines",
    by_fine: "save the largest fines first",
    by_ratio: "save the largest fines for each hour first",
    ...COPY,
  },
  generate(random, level) {
    if (level === 0) {
      const [jobs, each] = [random.int(2, 9), random.int(2, 12)];
      const question = `You do ${jobs} jobs, one after another. Each takes ${each} minutes. How many minutes do they take in all?`;
      return numberDraft(question, jobs * each, [jobs, each]);
    }
    const lengths = range(3 + level).map(() => random.int(2 + (level >> 1), 9 + 2 * level));
    const horizon = Math.round(0.5 * sum(lengths));
    const jobs = lengths.map((hours) => ({
      hours,
      due: Math.max(hours, random.int(horizon >> 2, horizon)),
      fine: 6 * hours + random.int(1, 20 + 2 * level),
    }));
    const lines = jobs.map(({ hours, due, fine }, place) => `${label(place)} (${hours}, ${due}, ${fine})`);
    const question = `One machine does jobs one at a time from hour 0, in any order. A job that ends after its deadline costs its fine. The jobs, as (hours, deadline, fine), are ${lines.join(", ")}. What is the least total of fines?`;
    const triesGreedy = level >= GREEDY_LEVEL;
    const givens = jobs.map((job) => Object.values(job).join());
    return numberDraft(question, leastFines(jobs), givens, {
      by_deadline: finesInOrder(byDue(jobs)),
      by_fine: triesGreedy ? greedy(jobs, ({ fine }) => fine) : undefined,
      by_ratio: triesGreedy ? greedy(jobs, ({ fine, hours }) => fine / hours) : undefined,
    });
  },
});
