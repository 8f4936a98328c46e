import type { Difficulty } from "./family.js";

export type Strategy = {
  readonly prompt_style: "direct" | "chain_of_thought";
  /** Absent where thinking has a price and nobody has chosen a depth, so that nothing caps it. */
  readonly reasoning_depth?: number;
  readonly use_tools: boolean;
};

export const BUDGETS: Readonly<Record<Difficulty, number>> = { easy: 10, medium: 20, hard: 30 };

/** Unless `prices` says otherwise, a retry costs this many fifths of the starting budget. */
export const RETRY_FIFTHS = 2;

export const DEFAULT_MAX_STEPS = 32;
export const DEFAULT_MAX_SUBMISSIONS = 3;
export const DEFAULT_CREDIT_VALUE = 0.01;
export const DEFAULT_DEPTH = 3;
export const DEFAULT_TOOLS = ["calculator", "search_tool", "python_code_executor"];
export const DEFAULT_STRATEGY: Strategy = {
  prompt_style: "chain_of_thought",
  reasoning_depth: DEFAULT_DEPTH,
  use_tools: true,
};
