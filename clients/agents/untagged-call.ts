import { readCall } from "../../envs/tools/tool-call.js";
import type { AssistantMessage } from "./model.js";

/**
 * Some models, SmolLM3 among them when it thinks, leave the tags off a call, and the server passes it on as text.
 * That text must not be submitted as an answer. Gives the message with the call in its proper place, if the text, its
 * first line or its last is a call of one of `tools`. A call in the midst of prose is only quoted.
 */
export function withUntaggedCall(
  message: AssistantMessage,
  tools: readonly string[],
  id: string,
): AssistantMessage | undefined {
  if (message.tool_calls?.length) return undefined;
  const text = message.content.trim();
  const lines = text.split("\n").map((line) => line.trim());
  for (const part of [text, lines[0] ?? "", lines.at(-1) ?? ""]) {
    const call = part.startsWith("{") && part.endsWith("}") ? readCall(part) : undefined;
    if (!call || !tools.includes(call.name)) continue;
    const content = text.replace(part, "").trim();
    return { ...message, content, tool_calls: [{ id, name: call.name, input: call.input }] };
  }
  return undefined;
}
