import { describeCalls } from "../tools/tool-call.js";
import { FILE_TOOLS } from "./file-tools.js";
import { type Judgement, RULES, type Rule } from "./judge.js";
import type { Interface } from "./schemas.js";

export const NOTES = "notes.txt";
export const SUMMARY = "summary.md";

export const HOW_TO_END = {
  text: `When ${SUMMARY} is written, reply <answer>done</answer> to submit it.`,
  native_tools: `When ${SUMMARY} is written, reply with no tool call to submit it.`,
};

export const UNWRITTEN = `${SUMMARY} is not written yet, and only that file counts. Write it with write_file.`;

const ASKED: readonly Rule[] = ["overview", "bullets", "facts", "length"];
/** A small model copies placeholders as they stand, so the form is shown on a place that no seed draws. */
const EXAMPLE =
  "These are the figures of the Oakley garage for May.\n\n- vans: 31\n- wipers: 74\n- mirrors: 58";

const HOW_TO_WORK = {
  text: `${describeCalls(FILE_TOOLS)}\n${HOW_TO_END.text}`,
  native_tools: `Use the file tools. ${HOW_TO_END.native_tools}`,
};

export function taskPrompt(mode: Interface, notes: string): string {
  const form = `The summary is an overview and three bullets. This one, of other notes, shows the form:\n\n${EXAMPLE}\n\n${ASKED.map((name) => RULES[name]).join("\n")}`;
  if (mode === "single_turn") {
    return `Write a Markdown summary of these notes.\n\n${notes}\n${form}\n\nReply with the summary and nothing else.`;
  }
  return `Your workspace holds ${NOTES}. Read it, then write a Markdown summary of it to the file ${SUMMARY}.\n${form}\n\n${HOW_TO_WORK[mode]}`;
}

/** Names the rules lost, and no fact of the notes. */
export function reviewPrompt({ lost, score }: Judgement): string {
  if (lost.length === 0) return "Score: 1. Every rule is kept.";
  const lines = lost.map((name) => `- ${name}: ${RULES[name]}`);
  return [`Score: ${score}. Rules lost:`, ...lines].join("\n");
}
