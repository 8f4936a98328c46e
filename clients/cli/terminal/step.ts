import { decimal, signed } from "../../agents/bench/figures.js";
import { afterMistake } from "../../agents/chat.js";
import type { Mistake } from "../../agents/model.js";
import type { PlayedStep } from "../../agents/play.js";
import { indent } from "./output.js";

const MISTAKES: Readonly<Record<Mistake, string>> = {
  empty: "an empty reply",
  malformed_call: "a malformed tool call",
  repetition: "a reply that repeats itself",
  refusal: "a refusal",
};

/** What was `streamed` is left out. A mistake is shown in place of the action that stands for it. */
export function describeStep(
  { index, reasoning, action, outcome, calls = [] }: PlayedStep,
  streamed: boolean,
): string {
  const { type = "text", ...fields } = action;
  const mistake = type === "attempts" ? undefined : calls[0]?.mistake;
  const lines = [`\nStep ${index + 1}: ${mistake ? MISTAKES[mistake] : type}`];
  if (reasoning && !streamed) lines.push(field("reasoning", reasoning));
  if (mistake) {
    for (const { name, input } of calls[0]?.unplayed ?? []) lines.push(field(`${name}, not run`, input));
  } else {
    for (const [name, value] of Object.entries(fields)) {
      if (!(streamed && name === "text")) lines.push(field(name, value));
    }
    for (const [place, call] of calls.entries()) {
      if (call.mistake) lines.push(field(`attempt ${place + 1}`, MISTAKES[call.mistake]));
    }
  }
  const { observation, reward, reward_parts } = outcome;
  const told = mistake && !outcome.terminated && !outcome.truncated;
  lines.push(indent(told ? afterMistake(mistake, action, observation) : observation.prompt, "  | "));
  const parts = Object.entries(reward_parts)
    .filter(([, value]) => value !== 0)
    .map(([name, value]) => `${name} ${signed(decimal(value, 3))}`);
  lines.push(`  reward ${signed(decimal(reward, 3))}${parts.length > 0 ? ` (${parts.join(", ")})` : ""}`);
  return lines.join("\n");
}

function field(name: string, value: unknown): string {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return text.includes("\n") ? `  ${name}:\n${indent(text)}` : `  ${name}: ${text}`;
}
