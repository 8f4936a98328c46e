// What the tools that run code have in common.

import { z } from "zod";
import type { Outside } from "../../core/environment.js";
import type { LiveLog } from "../../core/live/kind.js";
import type { NotebookCall, ScriptOutcome, ScriptRunner } from "../../core/scripts.js";
import type { Tool } from "../tool.js";

export interface ExecutorContext extends Pick<Outside, "live" | "caller"> {
  readonly sandbox: ScriptRunner;
  /** The same for every call in an episode. */
  readonly seed: number;
  /** The episode's earlier calls of Python. */
  readonly notebook?: LiveLog<NotebookCall>;
}

export type Executor = Tool<{ code: string }, ExecutorContext>;

export const EXECUTOR_COST = 1.5;

/** A Markdown fence around the whole code, which models often add and neither language accepts. */
const FENCED = /^```[\w+-]*[ \t]*\r?\n(.*)```$/s;

export function codeInput(description: string): Executor["input"] {
  return z.strictObject({ code: z.string().describe(description) });
}

export function withoutFence(code: string): string {
  return FENCED.exec(code.trim())?.[1] ?? code;
}

/** `print` is how code in this language prints. */
export function show({ stdout, end }: ScriptOutcome, print: string): string {
  const printed = stdout.trimEnd();
  if (end.kind === "done") return printed || `The code printed nothing. Show results with ${print}.`;
  return printed ? `${printed}\n${end.message}` : end.message;
}
