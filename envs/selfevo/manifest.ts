import type { VersionManifest } from "../core/manifest.js";
import type { Grader } from "../graders/grader.js";
import type { RowVersion } from "../tasks/layouts/rules.js";
import type { Difficulty, Family, Problem } from "./family.js";
import type { Strategy } from "./schemas.js";

/** All that one version of selfevo does differently from another. */
export interface Manifest extends VersionManifest {
  /** The rules by which rows of task sets and of callers are read. */
  readonly rows: RowVersion;
  /** Seeds draw from this list by position. */
  readonly families: readonly Family[];
  readonly budgets: Readonly<Record<Difficulty, number>>;
  /** A retry costs this many fifths of the starting budget. */
  readonly retryFifths: number;
  readonly defaults: {
    readonly max_submissions: number;
    readonly tools: string[];
    readonly strategy: Strategy;
  };
  readonly wording: Wording;
  /** The grader of a task that names none. */
  graderFor(problem: Problem): Grader;
}

/** The sentences from which prompts are built. */
export interface Wording {
  readonly approach: Readonly<Record<Strategy["prompt_style"], string>>;
  /** Says how to mark the answer. */
  readonly answerFormat: string;
}
