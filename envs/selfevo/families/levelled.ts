import { SOLVED_SCORE } from "../../core/environment.js";
import type { Random } from "../../core/random.js";
import type { CheckedProblem, CheckResult, LevelledFamily, Problem } from "../family.js";

/** A problem, with what each cheap shortcut answers to it: nothing, where that shortcut does not apply. */
export type Draft<Shortcut extends string = string> = Problem & {
  readonly guesses?: { readonly [Name in Shortcut]?: string | number | bigint };
};

/** A levelled family that names the cheap ways in which a policy could try to skip its thinking. */
export interface BuiltInFamily<Shortcut extends string = string> extends LevelledFamily {
  /** What each shortcut does, in a few words. */
  readonly shortcuts: Readonly<Record<Shortcut, string>>;
  /** Below this level three blind guesses would pay, so a problem has one submission. By default 1, and 0 for code. */
  readonly retries_from?: number;
  generate(random: Random, level: number): Draft<NoInfer<Shortcut>> | undefined;
  check?(answer: string, problem: CheckedProblem): CheckResult;
}

/**
 * Makes a family reject each problem that one of its `guesses` solves. A guess is written as `expected` is,
 * or is judged by `check`. A program is not run here: its family adds the tests that catch it.
 */
export function levelled<Shortcut extends string>(family: BuiltInFamily<Shortcut>): BuiltInFamily {
  const { retries_from = family.task_type === "coding" ? 0 : 1 } = family;
  const solves = (guess: string, draft: Draft): boolean =>
    family.check ? isFullMarks(family.check(guess, draft)) : guess === draft.expected;
  return {
    ...family,
    generate(random, level) {
      const draft: Draft | undefined = family.generate(random, level);
      if (!draft) return undefined;
      const guesses = Object.values(draft.guesses ?? {});
      if (guesses.some((guess) => guess !== undefined && solves(String(guess), draft))) return undefined;
      return level < retries_from ? { ...draft, single_submission: true } : draft;
    },
  };
}

function isFullMarks(result: CheckResult): boolean {
  return Number(typeof result === "object" ? result.score : result) >= SOLVED_SCORE;
}
