import { stripThinking } from "../../envs/graders/answers/thinking.js";
import { readCall } from "../../envs/tools/tool-call.js";
import type { ModelCall } from "./agent.js";
import type { ModelReply } from "./model.js";

export const MARKED_ANSWER = /\\boxed\{|<answer>/i;

/** Up to an object that opens as a call does. A fence, a wrong tag or a list may stand around it. */
const OPENING =
  /(?:(?:```\w*|<(?!answer>)\w+>)\s{0,9})?(?:\[\s{0,9})?(?=\{\s{0,9}"(?:name"|arguments"|parameters"|type":\s{0,9}"function"))/g;
const TOKENS = /"(?:[^"\\]|\\.)*"|[{}]/gs;
/** What may follow the call with which a reply ends: the closing marks, and further calls. */
const NO_PROSE = /^(?:[\s,\]}`]|<\/?\w+>)*(?:$|\{\s*")/;

/**
 * Some models, SmolLM3 among them when it thinks, leave the tags off a call, and the server passes it on as text.
 * That text must not be submitted as an answer. If `tools` are offered and it begins or ends with a call, this
 * gives the reply with the call in its proper place, or marked as malformed. A call amid prose is only quoted.
 */
export function withUntaggedCall(
  reply: ModelReply,
  tools: readonly string[],
  id: string,
): ModelReply & Pick<ModelCall, "untagged" | "written"> {
  const { message } = reply;
  if (tools.length === 0 || reply.cut_off || reply.mistake || message.tool_calls?.length) return reply;
  // Where the server has taken the thinking out, a stray closing tag hides nothing.
  const text = message.thinking ? message.content.trim() : stripThinking(message.content);
  for (const { 0: marks, index } of text.matchAll(OPENING)) {
    const start = index + marks.length;
    const json = objectAt(text, start);
    const [before, after] = [text.slice(0, index).trim(), text.slice(start + json.length)];
    // As in the text format, an answer that comes before a call wins.
    if (MARKED_ANSWER.test(before)) break;
    if ((before && !NO_PROSE.test(after)) || !isCall(json, tools)) continue;
    const call = after.startsWith("}") ? undefined : readCall(json);
    if (!call) return { ...reply, mistake: "malformed_call" };
    const tool_calls = [{ id, name: call.name, input: call.input }];
    // What follows a call is written without its result, and a model that sees it in the chat writes it again.
    const kept = { ...message, content: before, tool_calls };
    return { ...reply, message: kept, untagged: true, written: message.content };
  }
  return reply;
}

/** As far as its closing brace, or else to the end. */
function objectAt(text: string, start: number): string {
  const rest = text.slice(start);
  let depth = 0;
  for (const { 0: token, index } of rest.matchAll(TOKENS)) {
    if (token === "{") depth++;
    else if (token === "}" && --depth === 0) return rest.slice(0, index + 1);
  }
  return rest;
}

/** One with arguments is a call whatever it names, and the environment says that there is no such tool. */
function isCall(json: string, tools: readonly string[]): boolean {
  const name = /"name"\s*:\s*"([^"]+)"/.exec(json)?.[1];
  return name !== undefined && (tools.includes(name) || /"(?:arguments|parameters)"\s*:/.test(json));
}
