import { readCall } from "../../envs/tools/tool-call.js";
import type { ModelCall } from "./agent.js";
import type { ModelReply } from "./model.js";

const OPENING = /^\{\s*"name":\s*"([^"]+)"/;
export const MARKED_ANSWER = /\\boxed\{|<\/answer>/i;

/**
 * Some models, SmolLM3 among them when it thinks, leave the tags off a call, and the server passes it on as text.
 * That text must not be submitted as an answer. If it begins or ends with a call of one of `tools`, this
 * gives the reply with the call in its proper place, or marked as malformed. A call amid prose is only quoted.
 */
export function withUntaggedCall(
  reply: ModelReply,
  tools: readonly string[],
  id: string,
): ModelReply & Pick<ModelCall, "untagged" | "left_out"> {
  const { message } = reply;
  if (reply.cut_off || reply.mistake || message.tool_calls?.length) return reply;
  const text = message.content.trim();
  const first = text.split("\n", 1)[0] ?? "";
  const last = text.slice(text.lastIndexOf("\n{") + 1);
  // As in the text format, an answer that comes before a call wins.
  const endsInCall = last.endsWith("}") && !MARKED_ANSWER.test(text.slice(0, -last.length));
  const tries = [first, endsInCall ? last : ""].filter((part) =>
    tools.includes(OPENING.exec(part)?.[1] ?? ""),
  );
  for (const part of tries) {
    const call = readCall(part);
    if (!call) continue;
    const start = part === first ? 0 : text.length - last.length;
    const content = text.slice(0, start).trim();
    // What follows a call is written without its result, and a model that sees it in the chat writes it again.
    const left_out = text.slice(start + part.lastIndexOf("}") + 1).trim() || undefined;
    const tool_calls = [{ id, name: call.name, input: call.input }];
    return { ...reply, message: { ...message, content, tool_calls }, untagged: true, left_out };
  }
  return tries.length > 0 ? { ...reply, mistake: "malformed_call" } : reply;
}
