import { readCall } from "../../envs/tools/tool-call.js";
import type { ModelReply } from "./model.js";

const OPENING = /^\{\s*"name":\s*"([^"]+)"/;
const MARKED_ANSWER = /\\boxed\{|<\/answer>/i;

/**
 * Some models, SmolLM3 among them when it thinks, leave the tags off a call, and the server passes it on as text.
 * That text must not be submitted as an answer. If it begins or ends with a call of one of `tools`, this
 * gives the reply with the call in its proper place, or marked as malformed. A call amid prose is only quoted.
 */
export function withUntaggedCall(
  reply: ModelReply,
  tools: readonly string[],
  id: string,
): ModelReply & { readonly untagged?: true } {
  const { message } = reply;
  if (reply.cut_off || reply.mistake || message.tool_calls?.length) return reply;
  const text = message.content.trim();
  const last = text.slice(text.lastIndexOf("\n{") + 1);
  // As in the text format, an answer that comes before a call wins.
  const endsInCall = last.endsWith("}") && !MARKED_ANSWER.test(text.slice(0, -last.length));
  const tries = [text.split("\n", 1)[0] ?? "", endsInCall ? last : ""].filter((part) =>
    tools.includes(OPENING.exec(part)?.[1] ?? ""),
  );
  for (const part of tries) {
    const call = readCall(part);
    if (!call) continue;
    const content = text.replace(part.slice(0, part.lastIndexOf("}") + 1), "").trim();
    const tool_calls = [{ id, name: call.name, input: call.input }];
    return { ...reply, message: { ...message, content, tool_calls }, untagged: true };
  }
  return tries.length > 0 ? { ...reply, mistake: "malformed_call" } : reply;
}
