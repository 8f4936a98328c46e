// A record as the chat that its model had, in the form that Hugging Face's chat templates take.

import { isDeepStrictEqual } from "node:util";
import { isJsonObject, type Json, type JsonObject } from "../../envs/core/json.js";
import type { EpisodeRecord, RecordedStep } from "../../proto/record.js";

/** It ends with the model's last message: what comes after was never shown, and may hold the answer. */
export function messagesOf(record: EpisodeRecord): JsonObject[] {
  const steps = record.steps.filter((step) => !isSolvers(record, step));
  const calls = record.notes?.agent ? steps.flatMap(({ notes }) => objectsIn(notes?.calls)) : [];
  const noted = calls.flatMap(({ messages }) => objectsIn(messages).map(fromAgent));
  if (noted.length > 0) return noted;
  const { messages, prompt } = record.observation;
  const last = { role: "user", content: prompt };
  // An environment of the user's own may mean something else by that name.
  const opening = Array.isArray(messages) && isDeepStrictEqual(messages.at(-1), last) ? messages : [last];
  const native = record.spec.options.interface === "native_tools";
  const turns = steps.flatMap((step) => turnOf(step, native));
  return [...opening, ...turns.slice(0, -1)];
}

/** Notes are the caller's own, and may have any shape. */
function objectsIn(list: Json | undefined): JsonObject[] {
  return Array.isArray(list) ? list.filter(isJsonObject) : [];
}

/** A proposal is rated by completions that were written in other chats. */
function isSolvers({ spec }: EpisodeRecord, { action }: RecordedStep): boolean {
  return spec.env.startsWith("azr-") && action.type === "attempts";
}

function turnOf({ action, observation }: RecordedStep, native: boolean): JsonObject[] {
  if (native && action.type === "use_tool") {
    return [
      { role: "assistant", content: "", tool_calls: [callOf(action.tool, action.input)] },
      { role: "tool", name: action.tool, content: observation.prompt },
    ];
  }
  const isText =
    typeof action.text === "string" && Object.keys(action).every((key) => /^(text|finish_reason)$/.test(key));
  return [
    { role: "assistant", content: isText ? action.text : JSON.stringify(action) },
    { role: "user", content: observation.prompt },
  ];
}

function callOf(name: Json | undefined, input: Json | undefined): JsonObject {
  return { type: "function", function: { name, arguments: input ?? {} } };
}

/** The reference agents note their whole chat, with its instructions and thinking. */
function fromAgent(message: JsonObject): JsonObject {
  const { role, content } = message;
  if (message.role === "tool") return { role, name: message.tool_name, content };
  if (message.role !== "assistant") return { role, content };
  const calls = objectsIn(message.tool_calls).map(({ name, input }) => callOf(name, input));
  return {
    role,
    content,
    reasoning_content: message.thinking || undefined,
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

/** One line for a fine-tuning file. `tools` is JSON text, so that the column has one type in every row. */
export function transcriptLine(record: EpisodeRecord): string {
  const tools = JSON.stringify(record.observation.tools ?? []);
  return readableJson({ messages: messagesOf(record), tools, episode_id: record.episode_id });
}

/** Arrow's reader refuses half a surrogate pair, which is the only surrogate that JSON.stringify escapes. */
export function readableJson(value: Json): string {
  return JSON.stringify(value).replace(/\\\\|\\ud[89a-f]../g, (found) =>
    found === "\\\\" ? found : "\uFFFD",
  );
}
