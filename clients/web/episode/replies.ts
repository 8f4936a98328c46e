// What the notes of a step say of the model's replies that led to it.

import { isJsonObject } from "../../../envs/core/json.js";
import type { ModelCall } from "../../agents/index.js";
import type { JsonObject } from "../../typescript/browser.js";
import { asText } from "../format.js";

type Call = Partial<ModelCall>;

const MISTAKES = new Map([
  ["empty", "was empty"],
  ["refusal", "was a refusal"],
  ["repetition", "was stopped for repeating itself"],
  ["malformed_call", "held a tool call that does not parse"],
]);

/** By a text action's `finish_reason`. */
const ENDINGS = new Map([
  ["length", "was cut off at its limit of tokens"],
  ["content_filter", "was withheld by a content filter"],
  ["refusal", "was a refusal"],
  ["abort", "was broken off by its server"],
  ["error", "was broken off by its server"],
]);

/** Any caller can write notes, so no field is sure to be there. */
export function callsIn(notes: JsonObject | undefined): Call[] {
  return Array.isArray(notes?.calls) ? notes.calls.filter(isJsonObject) : [];
}

/** What a model thought, or what it said, where the action does not hold that already. */
export function unplayed(part: "thinking" | "content", calls: readonly Call[], played: string): string {
  return calls
    .map((call) => (Array.isArray(call.messages) ? call.messages.at(-1) : undefined))
    .map((message) => (isJsonObject(message) ? message[part] : undefined))
    .filter((text) => typeof text === "string" && text.trim() !== "" && !played.includes(text))
    .join("\n\n");
}

/** Why a model's reply is not a whole one. */
export function mishapOf(calls: readonly Call[], action: JsonObject): string | undefined {
  const words = calls.flatMap(({ cut_off, max_tokens, mistake }) => {
    if (cut_off) return `was cut off at its limit of ${asText(max_tokens)} tokens`;
    return MISTAKES.get(String(mistake)) ?? [];
  });
  if (calls.length > 1 && words.length > 0) {
    return `Of ${calls.length} replies, ${words.length} fell short. The first of them ${words[0]}.`;
  }
  if (words.length > 0) return `The model's reply ${words[0]}.`;
  const ending = ENDINGS.get(String(action.finish_reason));
  return ending && `The model's reply ${ending}.`;
}
