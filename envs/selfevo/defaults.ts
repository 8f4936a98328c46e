import type { Difficulty } from "./family.js";

export type Strategy = {
  readonly prompt_style: "direct" | "chain_of_thought";
  readonly reasoning_depth: number;
  readonly use_tools: boolean;
};

export const BUDGETS: Readonly<Record<Difficulty, number>> = { easy: 10, medium: 20, hard: 30 };

/** A retry costs this many fifths of the starting budget. */
export const RETRY_FIFTHS = 2;

export const DEFAULT_MAX_STEPS = 32;
export const DEFAULT_MAX_SUBMISSIONS = 3;
export const DEFAULT_TOOLS = ["calculator", "search_tool", "python_code_executor"];
export const DEFAULT_STRATEGY: Strategy = {
  prompt_style: "chain_of_thought",
  reasoning_depth: 3,
  use_tools: true,
};
