import type { Json, JsonObject } from "../core/json.js";
import type { LiveLog } from "../core/live/kind.js";
import type { NotebookCall } from "../core/scripts.js";
import type { Grader } from "../graders/grader.js";
import type { Document } from "../tools/search/documents.js";
import { RETRY_FIFTHS, type Strategy } from "./defaults.js";
import type { Difficulty, TaskType } from "./family.js";
import type { Message, Options } from "./schemas.js";

/** A task from any source, ready to play. A record holds this very object, so it is plain JSON. */
export type Task = {
  /** As the model sees it, with its choices. */
  readonly question: string;
  /** The chat before the question. */
  readonly messages?: readonly Message[];
  readonly task_type: TaskType;
  readonly difficulty: Difficulty;
  readonly expected?: string;
  readonly choices?: readonly string[];
  readonly grader: Grader;
  /** What the prompt adds, since the grader holds an answer to it and the question does not say so. */
  readonly told?: string;
  /** Set when the task's own chat asks for the grader's mark. */
  readonly asks_for_mark?: boolean;
  readonly row?: JsonObject;
  readonly facts?: readonly Document[];
  readonly hidden?: Json;
  readonly single_submission?: boolean;
  readonly budget?: number;
  readonly max_steps?: number;
  readonly family?: string;
  readonly level?: number;
  /** Set when the family's own tools or checker take part, so that only a server which has it can play. */
  readonly needs_family?: boolean;
  /** Of the task set that the task is a row of. */
  readonly set_digest?: string;
};

type Settled =
  | "difficulty"
  | "budget"
  | "max_steps"
  | "max_submissions"
  | "tools"
  | "documents"
  | "answer_format"
  | "thinking"
  | "thinking_cost"
  | "partial_credit"
  | "reward_weights";

export type ResolvedOptions = Options & Required<Pick<Options, Settled>> & { readonly strategy: Strategy };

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
  /** What the shaped reward has paid so far, before costs. */
  readonly earned: number;
  readonly attempts: readonly Attempt[];
  /** The calls of the Python tool, from which its variables follow. */
  readonly notebook: LiveLog<NotebookCall> | undefined;
};

/** Written out, since a spread here is a twentieth of a step's time. */
export function advanced(state: State, steps: number, spent: number, earned = state.earned): State {
  const { task, options, toolSeed, strategy, best, attempts, notebook } = state;
  return { task, options, toolSeed, strategy, steps, spent, best, earned, attempts, notebook };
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

export function retryCost({ options }: State): number {
  return options.prices?.retry ?? (options.budget * RETRY_FIFTHS) / 5;
}

/** Where thinking is priced, a completion is cut off past this many of `thinking_unit`. */
export function lengthLimit({ strategy: { reasoning_depth } }: State): number {
  return reasoning_depth === undefined ? Number.POSITIVE_INFINITY : 1000 * 3 ** (reasoning_depth - 1);
}
