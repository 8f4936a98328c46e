import { stripThinking } from "../../../envs/graders/answers/thinking.js";
import type { EpisodeRecord } from "../../../proto/record.js";
import type { Model } from "../model.js";
import { habitsOf } from "./habits.js";

const TRANSCRIPTS = 3;
const CHARACTERS = { task: 1500, step: 500 };
const FIRST_STEPS = 2;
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

/** Each candidate of a round is asked for in another way, so that they differ even at temperature 0. */
const ANGLES = [
  "at most ten short rules",
  "a numbered procedure of at most seven steps, with the tool to call in each",
  "at most five rules against its costliest habits, and a check to make before finishing",
];
const KEEP_GENERAL = "Leave out the facts and answers of single tasks. Reply with the instructions alone.";

/** A reply that is cut off or of no use counts as blank. */
async function ask(
  model: Model,
  seed: number,
  signal: AbortSignal | undefined,
  paragraphs: string[],
): Promise<string> {
  const messages = [{ role: "user" as const, content: paragraphs.join("\n\n") }];
  const { message, cut_off, mistake } = await model.chat({ messages, seed, think: true }, signal);
  return cut_off || mistake ? "" : stripThinking(message.content).trim();
}

const quoted = (instructions: string): string =>
  `<instructions>\n${instructions.trim() || "(none)"}\n</instructions>`;

function unquoted(reply: string): string {
  const unwrapped = /^(?:```\w*\n(.*)\n```|<instructions>(.*)<\/instructions>)$/s.exec(reply);
  const text = (unwrapped?.[1] ?? unwrapped?.[2] ?? reply).trim();
  return text && `${text}\n`;
}

/** Asks the model what went wrong, then for instructions that mend it. It sees only what the agent saw. */
export async function revise(
  model: Model,
  instructions: string,
  records: readonly EpisodeRecord[],
  seed: number,
  signal: AbortSignal | undefined,
  candidate = 0,
): Promise<{ diagnosis: string; text: string }> {
  const lead = ["An agent works under these standing instructions:", quoted(instructions)];
  const habits = habitsOf(records).join("\n");
  const worst = worstOf(records);
  const best = records
    .toSorted((a, b) => b.return - a.return)
    .find((record) => worst.every((bad) => bad.return < record.return));
  const own = seed * 1000 + candidate;
  const review = await ask(model, own, signal, [
    ...lead,
    "These are its worst episodes:",
    ...worst.map(transcript),
    ...(best ? ["This is its best:", transcript(best)] : []),
    ...(habits ? [`Counted over all its episodes:\n${habits}`] : []),
    "Do not solve the tasks. In a short list, say which habits of the agent lost it points.",
  ]);
  const diagnosis = [habits, review].filter(Boolean).join("\n\n");
  const reply = await ask(model, own, signal, [
    ...lead,
    `One of its tasks:\n${clip(worst[0]?.observation.prompt ?? "", CHARACTERS.task)}`,
    `A review of its episodes found:\n${diagnosis}`,
    `Write better standing instructions that will help on new tasks of this kind: ${ANGLES[candidate % ANGLES.length]}. ${KEEP_GENERAL}`,
  ]);
  return { diagnosis, text: unquoted(reply) };
}

/** Asks the model for one text with the strengths of several. */
export async function combine(
  model: Model,
  texts: readonly string[],
  seed: number,
  signal?: AbortSignal,
): Promise<string> {
  const reply = await ask(model, seed, signal, [
    "Each of these standing instructions made an agent do best on some task:",
    ...texts.map(quoted),
    `Combine them into one text of at most twelve short rules, with no repeats or conflicts. ${KEEP_GENERAL}`,
  ]);
  return unquoted(reply);
}

function transcript(record: EpisodeRecord): string {
  const steps = record.steps.map(({ action, observation }) => {
    // A call that names no tool stands for a reply that held nothing.
    if (action.tool === "" || action.text === "") return "Agent: (an empty or malformed reply)";
    const did = typeof action.text === "string" ? action.text : JSON.stringify(action);
    return `Agent: ${clip(did, CHARACTERS.step)}\nEnvironment: ${clip(observation.prompt, CHARACTERS.step)}`;
  });
  const skipped = steps.length - FIRST_STEPS - LAST_STEPS;
  if (skipped > 0) steps.splice(FIRST_STEPS, skipped, `(${skipped} steps are left out)`);
  return [
    `<episode score="${record.score.toFixed(2)}">`,
    `Task: ${clip(record.observation.prompt, CHARACTERS.task)}`,
    ...steps,
    "</episode>",
  ].join("\n");
}

function clip(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit)}…` : text;
}
