import type { ChatResponse } from "ollama";
import { messageOf } from "../../../envs/core/errors.js";
import type { ModelReply, OnText, ToolCall } from "../model.js";
import { mistakeIn } from "./endpoint.js";

/** Ollama ends a stream with no last part after 31 equal tokens. Its parsers can hold some of them back. */
const REPEATS = 20;

/** Its Qwen parsers do not say that the JSON is a tool call's. From another server these words can mean a failure. */
const BROKEN_JSON = /^(failed to parse (\w+ )?JSON|invalid character '|unexpected end of JSON input)/;

/** Joins a streamed reply. `turn` keeps the ids of its calls apart from those earlier in the chat. */
export async function readReply(
  start: () => Promise<AsyncIterable<ChatResponse>>,
  turn: number,
  signal: AbortSignal,
  onText?: OnText,
): Promise<ModelReply> {
  const message = { role: "assistant" as const, content: "", thinking: "", tool_calls: [] as ToolCall[] };
  let last: ChatResponse | undefined;
  let [parts, repeats, token] = [0, 0, ""];
  try {
    for await (last of await start()) {
      const { content = "", thinking = "", tool_calls = [] } = last.message;
      message.content += content;
      message.thinking += thinking;
      if (thinking) onText?.({ kind: "thinking", text: thinking });
      if (content) onText?.({ kind: "content", text: content });
      for (const { function: called } of tool_calls) {
        const id = `call_${turn}_${message.tool_calls.length}`;
        message.tool_calls.push({ id, name: called.name, input: called.arguments });
      }
      const text = (thinking + content).trim();
      [parts, repeats, token] = [parts + 1, text === token ? repeats + 1 : 1, text];
    }
  } catch (error) {
    const looped = repeats >= REPEATS && /did not receive done/i.test(messageOf(error));
    const mistake = looped ? "repetition" : mistakeIn(error, BROKEN_JSON);
    if (!mistake || signal.aborted) throw error;
    // Such an ending has no counts. A part is about one token.
    return { message, mistake, cut_off: false, prompt_tokens: 0, completion_tokens: parts };
  }
  return {
    message,
    cut_off: last?.done_reason === "length",
    prompt_tokens: last?.prompt_eval_count ?? 0,
    completion_tokens: last?.eval_count ?? 0,
    seconds: last?.eval_duration ? last.eval_duration / 1e9 : undefined,
  };
}
