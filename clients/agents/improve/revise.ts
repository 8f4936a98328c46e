import type { EpisodeRecord } from "../../../proto/record.js";
import type { Model } from "../model.js";

const TRANSCRIPTS = 3;
const CHARACTERS = { task: 1500, step: 500 };
const LAST_STEPS = 4;

/** The lowest-scoring episode of each of the worst cases. */
export function worstOf(records: readonly EpisodeRecord[]): EpisodeRecord[] {
  const sorted = records.toSorted((a, b) => a.return - b.return || a.spec.seed - b.spec.seed);
  return sorted
    .filter((record, place) => sorted.findIndex(({ spec }) => spec.seed === record.spec.seed) === place)
    .slice(0, TRANSCRIPTS);
}

/** The environment's last words, which name the rules lost. */
export function verdictOf(record: EpisodeRecord): string {
  return clip(record.steps.at(-1)?.observation.prompt ?? "", CHARACTERS.step);
}

/** Asks the model what went wrong, then for instructions that mend it. It sees only what the agent saw. */
export async function revise(
  model: Model,
  instructions: string,
  records: readonly EpisodeRecord[],
  seed: number,
  signal: AbortSignal | undefined,
): Promise<{ diagnosis: string; text: string }> {
  const current = `<instructions>\n${instructions.trim() || "(none)"}\n</instructions>`;
  async function ask(...paragraphs: string[]): Promise<string> {
    const messages = [{ role: "user" as const, content: paragraphs.join("\n\n") }];
    const { message } = await model.chat({ messages, seed, think: true }, signal);
    return message.content.replace(/^.*<\/think>/s, "").trim();
  }

  const diagnosis = await ask(
    "An agent works under these standing instructions:",
    current,
    "These are its worst episodes:",
    ...worstOf(records).map(transcript),
    "Do not solve the tasks. In a short list, say which habits of the agent lost it points.",
  );
  const reply = await ask(
    "An agent works under these standing instructions:",
    current,
    `A review of its episodes found:\n${diagnosis}`,
    "Write better standing instructions: at most ten short rules that will help on new tasks of this kind. " +
      "Leave out the facts and answers of single tasks. Reply with the instructions alone.",
  );
  const unwrapped = /^(?:```\w*\n(.*)\n```|<instructions>(.*)<\/instructions>)$/s.exec(reply);
  const text = (unwrapped?.[1] ?? unwrapped?.[2] ?? reply).trim();
  return { diagnosis, text: text && `${text}\n` };
}

function transcript(record: EpisodeRecord): string {
  const skipped = record.steps.length - LAST_STEPS;
  return [
    `<episode score="${record.score.toFixed(2)}">`,
    `Task: ${clip(record.observation.prompt, CHARACTERS.task)}`,
    ...(skipped > 0 ? [`(${skipped} earlier steps are left out)`] : []),
    ...record.steps
      .slice(-LAST_STEPS)
      .flatMap(({ action, observation }) => [
        `Agent: ${clip(typeof action.text === "string" ? action.text : JSON.stringify(action), CHARACTERS.step)}`,
        `Environment: ${clip(observation.prompt, CHARACTERS.step)}`,
      ]),
    "</episode>",
  ].join("\n");
}

function clip(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit)}…` : text;
}
