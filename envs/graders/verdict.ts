import type { Outside } from "../core/environment.js";
import type { JsonObject } from "../core/json.js";
import type { Sandbox } from "../sandbox/sandbox.js";

export type Verdict = {
  /** From 0 to 1. */
  readonly score: number;
  /** Fit to show to a policy: a built-in grader never names the expected answer or a hidden test. */
  readonly reason: string;
  readonly parts?: readonly PartVerdict[];
};

export type PartVerdict = Verdict & { readonly name: string };

export interface GradeContext {
  readonly sandbox: Sandbox;
  readonly outside: Pick<Outside, "verdict">;
  /** The task with all its columns. */
  readonly row?: JsonObject;
  /** For a numeric or fuzzy grader that has no `expected` of its own. */
  readonly expected?: string;
}

export const RIGHT: Verdict = { score: 1, reason: "The answer is right." };
export const WRONG: Verdict = { score: 0, reason: "The answer is wrong." };
export const HEDGED: Verdict = { score: 0, reason: "More than one answer was given. Give exactly one." };
