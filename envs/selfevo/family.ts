import type { Json } from "../core/json.js";
import type { Random } from "../core/random.js";
import type { Grader } from "../graders/grader.js";
import type { Document } from "../tools/search/documents.js";

export const DIFFICULTIES = ["easy", "medium", "hard"] as const;
export const TASK_TYPES = ["math", "reasoning", "coding"] as const;

export type Difficulty = (typeof DIFFICULTIES)[number];
export type TaskType = (typeof TASK_TYPES)[number];

/** An endless supply of one kind of problem. */
export interface Family {
  readonly name: string;
  readonly difficulty: Difficulty;
  readonly task_type: TaskType;
  readonly description: string;
  /** Set when a problem cannot be solved without looking up its `facts`. */
  readonly needs_search?: boolean;
  /** Draws only from `random`. `undefined` rejects a draw, and it is called again. */
  generate(random: Random): Problem | undefined;
}

export type Problem = {
  readonly question: string;
  readonly expected?: string;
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
  /** Set when the answer can be picked from a short list, so that retries would make guessing pay. */
  readonly single_submission?: boolean;
};
