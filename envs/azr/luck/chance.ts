import { type PlainValue, parseLiteral } from "../../sandbox/literals/literal.js";
import type { Sandbox } from "../../sandbox/sandbox.js";
import type { Analyst } from "../analysis/analyst.js";
import { type InductionTask, shownCount, type Task } from "../task.js";
import { keyOf, type Neighbours, neighboursOf } from "./neighbours.js";
import { differences, joined, type Part } from "./parts.js";

/** Learnability is paid when guessing gives so many hits less often than this. */
const SIGNIFICANCE = 0.05;

/** How often a guess is right, and what gave that figure. */
export type Chance = {
  readonly rate: number;
  readonly cause: "few_values" | "constant" | "hidden_pair";
};

/** Where no changed input can be run, nothing shows that a guess would do. */
const UNSEEN: Chance = { rate: 0, cause: "few_values" };

export interface Judges {
  readonly sandbox: Sandbox;
  readonly analyst: Analyst;
}

/** Whether a solver that only guesses is likely enough to get `hits` or more of `attempts` right. */
export function couldBeLuck(hits: number, attempts: number, rate: number): boolean {
  if (rate >= 1) return true;
  let fewer = 0;
  let logWays = 0;
  for (let count = 0; count < hits; count++) {
    fewer += Math.exp(logWays) * rate ** count * (1 - rate) ** (attempts - count);
    logWays += Math.log((attempts - count) / (count + 1));
  }
  return 1 - fewer >= SIGNIFICANCE;
}

/** `wrong` holds the different wrong answers of the attempts, which show where the solver is unsure. */
export async function chanceOf(judges: Judges, task: Task, wrong: readonly string[]): Promise<Chance> {
  const probed = await judges.analyst.ask("probed", task.program);
  if (probed.kind === "refused") return UNSEEN;
  if (task.mode === "induction") return inductionChance(judges.sandbox, probed.value, task, wrong);
  const around = await neighboursOf(judges.sandbox, probed.value, task.input);
  if (!around) return UNSEEN;
  if (task.mode === "deduction") {
    return outputChance(
      around,
      wrong.flatMap((answer) => parseLiteral(answer.trim()) ?? []),
    );
  }
  const hits = around.all.filter((other) => keyOf(other) === keyOf(around.output)).length;
  const inBranch = partChance(around, keyOf);
  return highest([
    { rate: hits / Math.max(1, around.all.length), cause: "few_values" },
    // Where a branch has one output, finding the branch is the task.
    ...(inBranch.rate < 1 ? [inBranch] : []),
  ]);
}

function outputChance(around: Neighbours, wrong: readonly PlainValue[]): Chance {
  const fitting = wrong.filter((answer) => answer.kind === around.output.kind);
  return highest([partChance(around, keyOf), ...whereWrong(around, fitting)]);
}

/**
 * A wrong answer looks like a guess when other inputs give what it says where it is wrong. The chance is that
 * of the middle answer, so that one slip neither hides a coin nor makes one.
 */
function whereWrong(around: Neighbours, wrong: readonly PlainValue[]): Chance[] {
  const chances = wrong.map((answer): Chance => {
    const part = joined(differences(around.output, answer));
    const said = part(answer);
    const isGuess = around.alike.some((other) => part(other) === said);
    return partChance(around, isGuess ? part : keyOf);
  });
  const middle = Math.floor(chances.length / 2);
  return chances.sort((a, b) => a.rate - b.rate).slice(middle, middle + 1);
}

function partChance({ output, alike }: Neighbours, part: Part): Chance {
  const rate = guessRate(part(output), alike.map(part));
  return { rate, cause: rate === 1 ? "constant" : "few_values" };
}

/** The share of `others` that equal `own`, or one in the number of possible values if that is more. */
function guessRate(own: string, others: readonly string[]): number {
  const counts = new Map([[own, 1]]);
  for (const other of others) counts.set(other, (counts.get(other) ?? 0) + 1);
  // Only a value that comes twice shows that there are few.
  if (counts.size > others.length) return 0;
  const seen = (times: number): number => [...counts.values()].filter((count) => count === times).length;
  // Chao's estimate, which adds the values that a sample has probably missed.
  const values = counts.size + (seen(1) * (seen(1) - 1)) / (2 * (seen(2) + 1));
  return Math.max(((counts.get(own) as number) - 1) / others.length, 1 / values);
}

/** The hidden outputs can be guessed together. So can those that a program misses which fits the shown pairs. */
async function inductionChance(
  sandbox: Sandbox,
  probed: string,
  task: InductionTask,
  wrong: readonly string[],
): Promise<Chance> {
  const shown = shownCount(task);
  const outputs = task.outputs.map((output) => keyOf(parseLiteral(output)));
  const rates = outputs.map((own, i) => guessRate(own, outputs.toSpliced(i, 1)));
  const together = rates.slice(shown).reduce((product, rate) => product * rate, 1);
  const chances: Chance[] = [{ rate: together, cause: "few_values" }];
  const measured = new Map<number, Neighbours | undefined>();
  /** Where each program that fits the shown pairs goes wrong, and how. */
  const rivals = new Set<string>();
  for (const program of wrong) {
    let rate = 0;
    const misses: string[] = [];
    for (const [i, input] of task.inputs.entries()) {
      const outcome = await sandbox.call({ program, input, pure: true });
      const answer = outcome.kind === "value" ? parseLiteral(outcome.literal) : undefined;
      if (keyOf(answer) === outputs[i]) continue;
      if (i < shown || !answer) break;
      misses.push(`${i} ${keyOf(answer)}`);
      if (!measured.has(i)) measured.set(i, await neighboursOf(sandbox, probed, input));
      const around = measured.get(i);
      // One unsettled rule can decide several pairs, so their chances do not multiply.
      rate = Math.max(rate, around ? outputChance(around, [answer]).rate : 0);
    }
    if (misses.length === 0) continue;
    chances.push({ rate, cause: "hidden_pair" });
    rivals.add(misses.join());
  }
  // The shown pairs leave these rules open, so the right one may be a pick among them.
  if (rivals.size > 0) chances.push({ rate: 1 / (rivals.size + 1), cause: "hidden_pair" });
  return highest(chances);
}

function highest(chances: readonly Chance[]): Chance {
  return chances.reduce((best, chance) => (chance.rate > best.rate ? chance : best));
}
