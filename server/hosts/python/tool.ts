import type { JsonObject } from "../../../envs/core/json.js";
import { type CallerTool, callerTool } from "../../../envs/tools/caller-tools.js";
import type { RegisteredTool } from "../../../envs/tools/registry.js";
import type { ToolResult } from "../../../envs/tools/tool.js";
import type { Runner } from "./pool.js";

/** `of` is how a call names the tool. `subject` is what it is given besides the model's arguments. */
export type AboutTool = CallerTool & { readonly of: number; readonly subject: "self" | "problem" | null };

/** A tool that is a method gives the snapshot of its environment after the call. */
export type ToolReply = ToolResult & { readonly snapshot?: string };

/** The context's `hidden` is the snapshot of the tool's subject. */
export function pythonTool({ of, subject, ...about }: AboutTool, runner: Runner): RegisteredTool {
  return {
    ...callerTool(about),
    run: (input, { hidden, caller }) =>
      runner.call<ToolReply>(
        `tool ${about.name}`,
        {
          method: "run",
          of,
          input: input as JsonObject,
          snapshot: subject && hidden,
        },
        caller,
      ),
  };
}
