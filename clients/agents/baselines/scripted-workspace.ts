import type { Observation } from "../../../envs/core/environment.js";
import type { Play } from "../agent.js";

const reasoning = "The overview, then the last count that the notes give of each thing.";
const SUBJECT = /(?:count of|Total|recounted the) ([a-z]+)|\d{3} ([a-z]+)/;
const BESIDE_THE_POINT = /\b(?:year|next month|rival)\b/i;

/** Reads the notes by the few wordings that they have. */
export async function* playScriptedWorkspace(first: Observation): Play {
  // Without tools, the prompt names no file and holds the notes itself.
  if (!first.prompt.includes("notes.txt")) {
    yield { action: { text: summarize(first.prompt) }, reasoning };
    return;
  }
  const notes = yield {
    action: { type: "use_tool", tool: "read_file", input: { path: "notes.txt" } },
    reasoning: "The facts are in the notes.",
  };
  const input = { path: "summary.md", content: summarize(notes.prompt) };
  yield { action: { type: "use_tool", tool: "write_file", input }, reasoning };
  yield { action: { type: "submit" }, reasoning: "The summary is written." };
}

function summarize(notes: string): string {
  const counts = new Map<string, string>();
  for (const line of notes.split("\n")) {
    const subject = SUBJECT.exec(line)?.slice(1).find(Boolean);
    const figure = /(?<!not )\b\d+/.exec(line)?.[0];
    if (subject && figure && !BESIDE_THE_POINT.test(line)) counts.set(subject, figure);
  }
  const bullets = [...counts].map(([subject, figure]) => `- ${subject}: ${figure}\n`);
  const [, place, month] = /^Meeting notes: (.+), (.+)/m.exec(notes) ?? [];
  return `These are the figures of ${place} for ${month}.\n\n${bullets.join("")}`;
}
