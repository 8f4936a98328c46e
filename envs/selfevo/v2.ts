import type { Grader } from "../graders/grader.js";
import { isMathematics } from "../graders/math/index.js";
import { CALL_FORMAT, describeCalls } from "../tools/tool-call.js";
import { LEVELLED_FAMILIES } from "./families/index.js";
import type { Manifest, Offer } from "./manifest.js";
import { FREE_CALLS } from "./prompts.js";

const FUZZY: Grader = { type: "fuzzy" };
const MATH: Grader = { type: "math" };

/** A model that has nothing to buy is not told of a budget, which it would only puzzle over. */
function buys({ tools, thinkingCost }: Offer): boolean {
  return tools.length > 0 || thinkingCost > 0;
}

export const V2: Manifest = {
  version: 2,
  graderRevision: 1,
  description: "Solve a mathematics, reasoning or coding task at any level, with one marked answer.",
  families: LEVELLED_FAMILIES,
  budgets: { easy: 10, medium: 20, hard: 30 },
  retryFifths: 2,
  calls: "all",
  alwaysMessages: true,
  defaults: {
    max_submissions: 3,
    tools: ["calculator", "search_tool", "python_code_executor"],
    strategy: { prompt_style: "chain_of_thought", reasoning_depth: 3, use_tools: true },
    answer_format: "marked",
    thinking: "optional",
    partial_credit: true,
    thinking_cost: 0,
  },
  outcomeDefaults: { max_submissions: 1, partial_credit: false },
  wording: {
    approach: { direct: "Answer directly.", chain_of_thought: "Reason step by step." },
    terms(offer) {
      const { tools, budget, retry, thinkingCost } = offer;
      if (!buys(offer)) return "";
      const prices = tools.map(({ name, cost }) => `each call of ${name} costs ${cost}`);
      if (thinkingCost > 0) prices.push(`every 1,000 characters that you write cost ${thinkingCost}`);
      const again = retry === undefined ? "" : ` If your answer is wrong, another try costs ${retry}.`;
      return `You have a budget of ${budget} credits for this task: ${prices.join(", ")}.${again}`;
    },
    calls(offer) {
      if (offer.interface === "native_tools" || !buys(offer)) return "";
      if (offer.tools.length === 0) return `To change how you work, reply with ${CALL_FORMAT}\n${FREE_CALLS}`;
      const lead =
        "To use tools, reply with one or more calls of this form, then stop and wait for their results";
      // The prices stand in the sentence on the budget.
      const unpriced = offer.tools.map((tool) => ({ ...tool, cost: 0 }));
      return `${describeCalls(unpriced, lead)}\n${FREE_CALLS}`;
    },
    retry: (offer) =>
      buys(offer) ? `Budget left: ${offer.left}. Another try costs ${offer.retry}.` : "You may try again.",
  },
  graderFor({ expected = "", output_type, tolerance }) {
    if (output_type === "string") return FUZZY;
    if (tolerance) return { type: "math", tolerance };
    return output_type === "number" || isMathematics(expected) ? MATH : FUZZY;
  },
};
