import type { VersionManifest } from "../core/manifest.js";
import type { AnswerFormat } from "../graders/answers/marks.js";
import type { Grader } from "../graders/grader.js";
import type { Tool } from "../tools/tool.js";
import type { AnyFamily, Difficulty, Problem } from "./family.js";

/** All that one version of selfevo does differently from another. */
export interface Manifest extends VersionManifest {
  /** Seeds draw from this list by position. */
  readonly families: readonly AnyFamily[];
  readonly budgets: Readonly<Record<Difficulty, number>>;
  /** A retry costs this many fifths of the starting budget. */
  readonly retryFifths: number;
  /** Which tool calls of a completion are played. */
  readonly calls: "first" | "all";
  /** Whether a reset gives `messages` even when the prompt is the only one. */
  readonly alwaysMessages: boolean;
  readonly defaults: Defaults;
  /** What replaces `defaults` when the reward is `outcome`. */
  readonly outcomeDefaults: Pick<Partial<Defaults>, "max_submissions" | "partial_credit">;
  readonly wording: Wording;
  /** The grader of a task that names none. */
  graderFor(problem: Problem): Grader;
}

/** An option that has no default here stays out of the specification, and has its first version's meaning. */
export type Defaults = {
  readonly max_submissions: number;
  readonly tools: string[];
  readonly split?: "train";
  readonly strategy?: Strategy;
  readonly answer_format?: AnswerFormat;
  readonly thinking?: "optional" | "prefilled";
  readonly partial_credit?: boolean;
  readonly thinking_cost?: number;
};

export type Strategy = {
  readonly prompt_style: "direct" | "chain_of_thought";
  readonly reasoning_depth: number;
  readonly use_tools: boolean;
};

/** What an episode offers, as far as its prompts go. */
export type Offer = {
  readonly interface: "text" | "native_tools";
  readonly tools: readonly Tool<unknown, never>[];
  readonly budget: number;
  readonly left: number;
  /** Absent when there is only one submission. */
  readonly retry: number | undefined;
  readonly thinkingCost: number;
};

/** The sentences from which prompts are built. Each that is not empty starts a line of its own. */
export interface Wording {
  readonly approach: Readonly<Record<Strategy["prompt_style"], string>>;
  /** The budget and the price of a retry, at reset. */
  terms(offer: Offer): string;
  /** How to call tools. */
  calls(offer: Offer): string;
  /** What follows a wrong answer. */
  retry(offer: Offer): string;
}
