import type { Random } from "../../../../core/random.js";
import type { Family, Problem } from "../../../family.js";
import { numberProblem } from "../../number-problem.js";
import { letter, listed } from "../../wording.js";

/** Jobs that wait for others: the longest chain decides. */
function project(random: Random): Problem | undefined {
  const hours = Array.from({ length: random.int(7, 10) }, () => random.int(3, 60));
  const names = random.shuffle(hours.map((_, index) => letter(index)));
  const pause = random.chance(0.4) ? random.int(2, 9) : 0;
  const ends: number[] = [];
  const jobs = hours.map((length, job) => {
    const needs = random.sample([...ends.keys()].slice(-4), random.int(job < 3 ? 0 : 1, 2));
    ends.push(Math.max(0, ...needs.map((other) => (ends[other] as number) + pause)) + length);
    const after = needs.length > 0 ? ` after ${listed(needs.map((other) => names[other] as string))}` : "";
    return `${names[job]} takes ${length}${after}`;
  });
  const question =
    `Any number of jobs can run at once, but some must wait for others to end. In hours: ${jobs.sort().join("; ")}. ` +
    (pause ? `A job that waits can start only ${pause} hours after the last job it waits for ends. ` : "") +
    "What is the least number of hours until all are done?";
  return numberProblem(question, Math.max(...ends), hours);
}

/** One machine: the best order is by hours over fee (Smith's rule). */
function waitingFees(random: Random): Problem | undefined {
  const jobs = Array.from(
    { length: random.int(5, 6) },
    () => [random.int(2, 20), random.int(2, 12)] as const,
  );
  let [time, total] = [0, 0];
  for (const [hours, fee] of jobs.toSorted((a, b) => a[0] * b[1] - b[0] * a[1])) {
    time += hours;
    total += time * fee;
  }
  const question =
    "One machine does jobs one after another, in any order. Each job costs its fee for every hour from the start " +
    `until it is done. Their (hours, fee) are ${listed(jobs.map(([hours, fee]) => `(${hours}, ${fee})`))}. ` +
    "What is the least total cost?";
  return numberProblem(question, total, jobs.flat());
}

/** Two workers: the split nearest to even. */
function twoWorkers(random: Random): Problem | undefined {
  const hours = Array.from({ length: random.int(6, 8) }, () => random.int(40, 400));
  const total = hours.reduce((sum, length) => sum + length);
  const shares = [0];
  for (const length of hours) shares.push(...shares.map((share) => share + length));
  const best = Math.min(...shares.filter((share) => share * 2 >= total));
  // Otherwise halving the total would be enough.
  if (best * 2 <= total + 1) return undefined;
  const question =
    `Two workers share jobs of ${listed(hours)} minutes. Each job is done whole by one worker, who does one at a ` +
    "time. What is the least number of minutes until all are done?";
  return numberProblem(question, best, hours);
}

const SHAPES = [project, project, waitingFees, twoWorkers];

export const scheduling: Family = {
  name: "scheduling",
  difficulty: "hard",
  task_type: "reasoning",
  description: "Find the best plan for jobs: with dependencies, with waiting fees, or shared by two workers.",
  generate: (random) => random.pick(SHAPES)(random),
};
