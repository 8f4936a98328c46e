import type { Failure } from "../../sandbox/sandbox.js";
import type { Reply } from "../../sandbox/trial.js";
import type { Verdict } from "../verdict.js";

/** How one hidden test ended. */
export type Result = "passed" | "wrong" | "order" | Reply["kind"] | Failure["kind"];

const PARTIAL_CREDIT = 0.8;
/** After this many time-outs the cases left count as failed, so an endless loop costs seconds. */
export const MAX_TIMEOUTS = 3;
export const ALL_PASSED: Verdict = { score: 1, reason: "All hidden tests passed." };

// Never the failure's own message: the answer's code writes it, and can put a hidden input there.
const CAUSES: Partial<Record<Result, string>> = {
  wrong: "gave a wrong result",
  order: "gave another result when the calls came in another order",
  not_plain: "returned something other than plain data",
  too_large: "gave too large a result",
  timeout: "ran out of time",
  memory: "ran out of memory",
  no_entry: "did not find the function",
};

function causeOf(result: Result): string {
  return CAUSES[result] ?? "raised an error";
}

export function firstFailure(result: Result): Verdict {
  return { score: 0, reason: `A hidden test failed: the code ${causeOf(result)}.` };
}

/** Names one cause. A program chooses how it fails, so a count of each cause could spell out an input. */
export function share(results: readonly Result[], total: number): Verdict {
  const passed = results.filter((result) => result === "passed").length;
  if (passed === total) return ALL_PASSED;
  const cause = causeOf(results.find((result) => result !== "passed") ?? "wrong");
  return {
    score: (PARTIAL_CREDIT * passed) / total,
    reason: `${passed} of ${total} hidden tests passed; in the first that failed, the code ${cause}.`,
  };
}
