import { type Awaitable, type Outside, SOLVED_SCORE } from "../core/environment.js";
import type { JsonObject } from "../core/json.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import type { AnswerFormat } from "./answers/marks.js";

export type VerdictKind = "right" | "partial" | "wrong" | "no_answer" | "unreadable" | "cut_off";

export type Verdict = {
  /** From 0 to 1. */
  readonly score: number;
  /** Fit to show to a policy: a built-in grader never names the expected answer or a hidden test. */
  readonly reason: string;
  /** Where a grader leaves it out, the score settles it. */
  readonly kind?: VerdictKind;
  /** The one piece of the completion that was graded, cut short when it is long. */
  readonly candidate?: string;
  /** How the candidate was understood, in a few words such as "an interval". */
  readonly read_as?: string;
  readonly parts?: readonly PartVerdict[];
};

export type PartVerdict = Verdict & { readonly name: string };

export interface GradeContext {
  readonly sandbox: Sandbox;
  readonly outside: Pick<Outside, "verdict">;
  /** The task with all its columns. */
  readonly row?: JsonObject;
  /** For a grader that has no `expected` of its own. */
  readonly expected?: string;
  readonly choices?: readonly string[];
  /** How the answer is found. By default the grader says. */
  readonly format?: AnswerFormat;
  /** Set when the text was sent as the answer itself, so that it needs no mark. True when `format` is absent too. */
  readonly typed?: boolean;
  /** False when only a solved task is paid, so that grading may stop at the first failure. */
  readonly partialCredit?: boolean;
  /** Judges in place of the caller, for an `external` grader. */
  readonly check?: (answer: string) => Awaitable<unknown>;
}

export const RIGHT: Verdict = { score: 1, reason: "The answer is right." };
export const WRONG: Verdict = { score: 0, reason: "The answer is wrong." };
export const HEDGED: Verdict = { score: 0, reason: "More than one answer was given. Give exactly one." };
export const NO_ANSWER: Verdict = { score: 0, reason: "The reply has no marked answer.", kind: "no_answer" };

export function kindOf({ kind, score }: Pick<Verdict, "kind" | "score">): VerdictKind {
  if (kind) return kind;
  if (score >= SOLVED_SCORE) return "right";
  return score > 0 ? "partial" : "wrong";
}

/** The first `limit` characters, and never half of one. */
export function shortened(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit).replace(/[\ud800-\udbff]$/, "")}…`;
}
