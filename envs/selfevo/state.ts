import type { Json, JsonObject } from "../core/json.js";
import type { Grader } from "../graders/grader.js";
import type { Document } from "../tools/search/documents.js";
import type { Difficulty, TaskType } from "./family.js";
import type { Manifest, Strategy } from "./manifest.js";
import type { Message, Options } from "./schemas.js";

/** A task from any source, ready to play. */
export type Task = {
  /** As the model sees it, with its choices. */
  readonly question: string;
  /** The chat before the question. */
  readonly messages: readonly Message[] | undefined;
  readonly taskType: TaskType;
  readonly expected: string | undefined;
  readonly choices: readonly string[] | undefined;
  readonly grader: Grader;
  readonly row: JsonObject | undefined;
  readonly facts: readonly Document[] | undefined;
  readonly hidden: Json | undefined;
};

export type ResolvedOptions = Options & {
  readonly difficulty: Difficulty;
  readonly budget: number;
  readonly max_steps: number;
  readonly max_submissions: number;
  readonly tools: NonNullable<Options["tools"]>;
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

/** Where thinking is priced, a completion is cut off past this many characters. */
export function lengthLimit({ reasoning_depth }: Strategy): number {
  return 1000 * 3 ** (reasoning_depth - 1);
}
