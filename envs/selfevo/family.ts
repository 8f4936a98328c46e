import type { Awaitable } from "../core/environment.js";
import type { Json } from "../core/json.js";
import type { Random } from "../core/random.js";
import type { Grader } from "../graders/grader.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import type { RegisteredTool } from "../tools/registry.js";
import type { Document } from "../tools/search/documents.js";

export const DIFFICULTIES = ["easy", "medium", "hard"] as const;
export const TASK_TYPES = ["math", "reasoning", "coding"] as const;

export type Difficulty = (typeof DIFFICULTIES)[number];
export type TaskType = (typeof TASK_TYPES)[number];

interface FamilyParts {
  readonly name: string;
  readonly task_type: TaskType;
  readonly description: string;
  /** Set when a problem cannot be solved without looking up its `facts`. */
  readonly needs_search?: boolean;
  /** The server's tools that are offered unless the caller lists others; by default the calculator, search and Python. */
  readonly played_with?: readonly string[];
  /** Offered in each of the family's episodes. They answer from the problem's `hidden`. */
  readonly tools?: readonly RegisteredTool[];
  /** Judges the marked answer in place of a grader, for problems that have many right answers. */
  check?(answer: string, problem: CheckedProblem, sandbox: Sandbox): Awaitable<CheckResult>;
  /** Set when `check` judges only the problems whose grader is `external`, and not those that name none. */
  readonly checks_only_external?: boolean;
  /**
   * Set when `hidden` must never come from outside the server, as a pickle must not. A record then leaves it
   * out, and a replay that needs it draws the problem again.
   */
  readonly private_hidden?: boolean;
}

/** An endless supply of one kind of problem, all of one difficulty. */
export interface Family extends FamilyParts {
  readonly difficulty: Difficulty;
  /** Draws only from `random`. `undefined` rejects a draw, and it is called again. */
  generate(random: Random): Problem | undefined;
}

/** An endless supply of one kind of problem, which grows harder with each level from 0 to `max_level`. */
export interface LevelledFamily extends FamilyParts {
  readonly max_level: number;
  /** Draws only from `random`. `undefined` rejects a draw, and it is called again. */
  generate(random: Random, level: number): Awaitable<Problem | undefined>;
}

export type AnyFamily = Family | LevelledFamily;

export function hasLevels(family: AnyFamily): family is LevelledFamily {
  return "max_level" in family && family.max_level !== undefined;
}

/** A `reason` is shown to the model. `unreadable` says that the answer does not have the form asked for. */
export type CheckResult =
  | boolean
  | number
  | { readonly score: boolean | number; readonly reason?: string; readonly unreadable?: boolean };

export type CheckedProblem = Pick<Problem, "question" | "expected" | "hidden">;

export type Problem = {
  readonly question: string;
  readonly expected?: string;
  readonly choices?: readonly string[];
  readonly output_type?: "number" | "string";
  readonly tolerance?: number;
  readonly grader?: Grader;
  /**
   * The same for every wording of one problem; the question when absent. Its hash decides whether the
   * problem belongs to `train` or to `test`.
   */
  readonly key?: Json;
  /** Added to the knowledge base for this episode. */
  readonly facts?: readonly Document[];
  /** What the family's tools and checker need. The model never sees it. */
  readonly hidden?: Json;
  /** Set when the answer is one of a few plausible ones, so that retries would make guessing pay. */
  readonly single_submission?: boolean;
  /** In place of the defaults, for a problem whose facts must be bought. */
  readonly budget?: number;
  readonly max_steps?: number;
};
