import type { Play } from "../agent.js";

/** Copies the notes' lines that hold a figure into three bullets. */
export async function* playScriptedWorkspace(): Play {
  const notes = yield {
    action: { type: "use_tool", tool: "read_file", input: { path: "notes.txt" } },
    reasoning: "The facts are in the notes.",
  };
  const facts = String(notes.tool_output)
    .split("\n")
    .filter((line) => /\d/.test(line));
  const bullets = facts.slice(0, 3).map((line) => `- ${line}`);
  const content = ["The meeting reviewed the month's figures.", "", ...bullets, ""].join("\n");
  yield {
    action: { type: "use_tool", tool: "write_file", input: { path: "summary.md", content } },
    reasoning: "One sentence of overview, then each line with a figure as a bullet.",
  };
  yield { action: { type: "submit" }, reasoning: "The summary is written." };
}
