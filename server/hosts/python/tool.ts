import type { JsonObject } from "../../../envs/core/json.js";
import { type CallerTool, callerTool } from "../../../envs/tools/caller-tools.js";
import type { RegisteredTool } from "../../../envs/tools/registry.js";
import type { Runner } from "./pool.js";

/** `of` is how a call names the tool. `subject` is what it is given besides the model's arguments. */
export type AboutTool = CallerTool & { readonly of: number; readonly subject: "self" | "problem" | null };

/** A `Step` of the author's. */
export type Stepped = {
  readonly prompt: string;
  readonly rewards: Readonly<Record<string, number>>;
  readonly score: number;
  readonly done: boolean;
  readonly truncated: boolean;
  readonly metadata: JsonObject | null;
};

export type ToolReply = { readonly ok: boolean; readonly output: string; readonly step?: Stepped };

/** The context's `hidden` is the packed problem of the tool's family. Only an environment takes a `Step`. */
export function pythonTool({ of, subject, ...about }: AboutTool, runner: Runner): RegisteredTool {
  return {
    ...callerTool(about),
    async run(input, { hidden, caller }) {
      const request = { method: "run", of, input: input as JsonObject, hidden: subject && hidden };
      const { ok, output } = await runner.call<ToolReply>(`tool ${about.name}`, request, caller);
      return { ok, output };
    },
  };
}
