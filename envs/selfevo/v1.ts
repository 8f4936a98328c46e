import type { Grader } from "../graders/grader.js";
import { isNumber } from "../graders/prose/numeric.js";
import { BUILT_IN_FAMILIES } from "./families/index.js";
import type { Manifest } from "./manifest.js";

const EXACT: Grader = { type: "numeric" };
const FUZZY: Grader = { type: "fuzzy" };

/** Released, so its defaults, prompts and draws never change. */
export const V1: Manifest = {
  version: 1,
  graderRevision: 1,
  description: "Solve a math, reasoning or coding task within a budget, with paid tools and retries.",
  families: BUILT_IN_FAMILIES,
  budgets: { easy: 10, medium: 20, hard: 30 },
  retryFifths: 1,
  rows: "v1",
  defaults: {
    max_submissions: 6,
    tools: ["calculator", "search_tool", "python_code_executor"],
    strategy: { prompt_style: "direct", reasoning_depth: 1, use_tools: true },
  },
  wording: {
    approach: { direct: "Answer directly.", chain_of_thought: "Think step by step." },
    answerFormat: "Put the final answer in <answer></answer> tags.",
  },
  graderFor({ expected = "", output_type, tolerance }) {
    if (output_type === "string") return FUZZY;
    if (tolerance) return { type: "numeric", tolerance };
    return output_type === "number" || isNumber(expected) ? EXACT : FUZZY;
  },
};
