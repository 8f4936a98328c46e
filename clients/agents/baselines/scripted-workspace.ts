import type { Observation } from "../../../envs/core/environment.js";
import type { Play } from "../agent.js";

const reasoning = "One sentence of overview, then each line with a figure as a bullet.";

/** Copies the notes' lines that hold a figure into three bullets. */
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
  const facts = notes.split("\n").filter((line) => /\d/.test(line));
  const bullets = facts.slice(0, 3).map((line) => `- ${line}\n`);
  const [, place = "the team"] = /^Meeting notes: ([^,\n]+)/m.exec(notes) ?? [];
  return `The meeting reviewed the month's figures for ${place}.\n\n${bullets.join("")}`;
}
