import type { JsonObject } from "../core/json.js";
import type { Grader } from "../graders/grader.js";
import type { Document } from "../tools/search/documents.js";
import type { Difficulty, TaskType } from "./family.js";
import type { Manifest } from "./manifest.js";
import type { Options, Strategy } from "./schemas.js";

/** A task from any source, ready to play. */
export type Task = {
  readonly question: string;
  readonly taskType: TaskType;
  readonly expected: string | undefined;
  readonly grader: Grader;
  readonly row: JsonObject | undefined;
  readonly facts: readonly Document[] | undefined;
};

export type ResolvedOptions = Options & {
  readonly difficulty: Difficulty;
  readonly budget: number;
  readonly tools: string[];
  readonly documents: boolean;
};

/** `answer` is cut short, to keep the state small. */
export type Attempt = { readonly answer: string; readonly score: number };

export type State = {
  readonly task: Task;
  readonly options: ResolvedOptions;
  readonly toolSeed: number;
  readonly strategy: Strategy;
  readonly steps: number;
  readonly spent: number;
  readonly best: number;
  readonly attempts: readonly Attempt[];
};

/** Written out, since a spread here is a twentieth of a step's time. */
export function advanced(state: State, steps: number, spent: number): State {
  const { task, options, toolSeed, strategy, best, attempts } = state;
  return { task, options, toolSeed, strategy, steps, spent, best, attempts };
}

/** Fifths of a budget are not exact in binary; nine decimals hide that. */
export function rounded(amount: number): number {
  return Math.round(amount * 1e9) / 1e9;
}

export function remaining({ options, spent }: State): number {
  return rounded(Math.max(0, options.budget - spent));
}

export function canPay({ options, spent }: State, cost: number): boolean {
  return spent + cost <= options.budget * (1 + 1e-12);
}

export function retryCost({ options }: State, { retryFifths }: Manifest): number {
  return (options.budget * retryFifths) / 5;
}

export function offeredTools({ options, strategy }: State): readonly string[] {
  return strategy.use_tools ? options.tools : [];
}
