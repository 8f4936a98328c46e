import { describeCalls } from "../tools/tool-call.js";
import { FILE_TOOLS } from "./file-tools.js";
import type { Interface } from "./schemas.js";
import { type Review, RULES } from "./summary-rules.js";

export const NOTES = "notes.txt";
export const SUMMARY = "summary.md";

const FORM = `The summary must have:\n${[RULES.overview, RULES.bullets, RULES.length, RULES.facts]
  .map((rule) => `- ${rule}`)
  .join("\n")}`;
const TASK = `Your workspace holds ${NOTES}. Write a Markdown summary of it to the file ${SUMMARY}.\n${FORM}`;

export const HOW_TO_END = {
  text: `When ${SUMMARY} is written, reply <answer>done</answer> to submit it.`,
  native_tools: `When ${SUMMARY} is written, reply with no tool call to submit it.`,
};

const WITH_TOOLS = {
  text: `${TASK}\n\n${describeCalls(FILE_TOOLS)}\n${HOW_TO_END.text}`,
  native_tools: `${TASK}\n\nUse the file tools. ${HOW_TO_END.native_tools}`,
};

export function taskPrompt(mode: Interface, notes: string): string {
  if (mode !== "single_turn") return WITH_TOOLS[mode];
  return `Write a Markdown summary of these notes.\n\n${notes}\n${FORM}\n\nReply with the summary and nothing else.`;
}

/** Names the rules lost, and no fact of the notes. */
export function reviewPrompt({ lost, paid }: Review, score: number): string {
  if (lost.length === 0) return "Score: 1. Every rule is kept.";
  const lines = lost.map((name) => `- ${name}: ${RULES[name]}`);
  const capped = paid.length === 1 ? ["A summary with no true fact scores at most 0.2."] : [];
  return [`Score: ${score}. Rules lost:`, ...lines, ...capped].join("\n");
}
