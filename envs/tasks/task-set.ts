import type { JsonObject } from "../core/json.js";

/** Rows of a user's file, with the usual column names turned into the environment's own. */
export interface TaskSet {
  readonly name: string;
  /**
   * `selfevo` rows have `question`, and `expected` or `grader`. `azr` rows have `program`, and `input` or
   * `inputs`. Other columns stay as they are.
   */
  readonly kind: "selfevo" | "azr";
  /** Of the rows, so that it is the same however the file was saved. */
  readonly digest: string;
  readonly rows: readonly JsonObject[];
}

export type TaskSets = ReadonlyMap<string, TaskSet>;
