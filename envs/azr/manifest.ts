import type { VersionManifest } from "../core/manifest.js";
import type { Defaults, Difficulty } from "./schemas.js";

/** All that one version of azr does differently from another. */
export interface Manifest extends VersionManifest {
  readonly defaults: Defaults;
  /** The level that each difficulty stands for. Without these, a difficulty has its own fixed recipes. */
  readonly levels?: Readonly<Record<Difficulty, number>>;
  /** Whether an answer that lacks `</answer>` runs to the end of the completion. */
  readonly forgivesOpenAnswer: boolean;
  /** Whether unused code is removed, and set order, leaks in hints and searching inputs are refused. */
  readonly screens: boolean;
  /** Whether learnability needs more right attempts than guessing gives. */
  readonly discountsLuck: boolean;
  /** How a proposal is compared with the tasks of a buffer. */
  readonly duplicates: "text" | "canonical";
}
