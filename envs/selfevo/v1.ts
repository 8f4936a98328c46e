import type { Grader } from "../graders/grader.js";
import { isMathematics } from "../graders/math/index.js";
import { isNumber } from "../graders/text/numeric.js";
import { CALL_FORMAT, describeCalls } from "../tools/tool-call.js";
import { BUILT_IN_FAMILIES } from "./families/index.js";
import type { Manifest } from "./manifest.js";
import { FREE_CALLS } from "./prompts.js";

const EXACT: Grader = { type: "numeric" };
const FUZZY: Grader = { type: "fuzzy" };
const MATH: Grader = { type: "math", ordered: true };

/** Released, so its defaults, prompts and draws never change. */
export const V1: Manifest = {
  version: 1,
  graderRevision: 2,
  description: "Solve a math, reasoning or coding task within a budget, with paid tools and retries.",
  families: BUILT_IN_FAMILIES,
  budgets: { easy: 10, medium: 20, hard: 30 },
  retryFifths: 1,
  calls: "first",
  alwaysMessages: false,
  defaults: {
    max_submissions: 6,
    tools: ["calculator", "search_tool", "python_code_executor"],
    split: "train",
  },
  outcomeDefaults: {},
  wording: {
    approach: { direct: "Answer directly.", chain_of_thought: "Think step by step." },
    terms: ({ budget, retry }) =>
      `Budget: ${budget}. ${retry === undefined ? "You may answer only once." : `A retry after a wrong answer costs ${retry}.`}`,
    calls({ interface: mode, tools }) {
      if (mode === "text") {
        return `${tools.length > 0 ? describeCalls(tools) : `Other replies: ${CALL_FORMAT}`}\n${FREE_CALLS}`;
      }
      return tools.length > 0 ? "You may call tools first; each call is paid from the budget." : "";
    },
    retry: ({ left, retry }) => `Budget left: ${left}. A retry costs ${retry}.`,
  },
  graderFor({ expected = "", output_type, tolerance }) {
    if (output_type === "string") return FUZZY;
    const number = output_type === "number" || isNumber(expected);
    if (!number && isMathematics(expected)) return tolerance ? { ...MATH, tolerance } : MATH;
    if (tolerance) return { type: "numeric", tolerance };
    return number ? EXACT : FUZZY;
  },
};
