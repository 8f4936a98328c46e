import type { Observation } from "../../../envs/core/environment.js";
import { stripThinking } from "../../../envs/graders/answers/thinking.js";
import type { EpisodeRecord } from "../../../proto/record.js";
import type { Model, ToolDefinition } from "../model.js";
import { habitsOf } from "./habits.js";
import type { ImproveSettings } from "./settings.js";

const TRANSCRIPTS = 3;
const CHARACTERS = { task: 1500, step: 800 };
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
  "a numbered procedure of at most five steps, with the tool to call in each",
  "at most five rules against its costliest habits, and a check to make before finishing",
  "what its very first reply must be, then a short template of a good result",
  "at most seven short rules",
];
const KEEP_GENERAL =
  "Address the agent as you, in under 120 words. Leave out the facts and answers of single tasks. Reply with the instructions alone.";

/** Hears why a reply of the writer's was of no use. */
export type OnFault = (message: string) => void;

/** A reply that is cut off or of no use counts as blank. */
async function ask(
  model: Model,
  seed: number,
  signal: AbortSignal | undefined,
  onFault: OnFault | undefined,
  paragraphs: string[],
): Promise<string> {
  const messages = [{ role: "user" as const, content: paragraphs.join("\n\n") }];
  const { message, cut_off, mistake } = await model.chat({ messages, seed, think: true }, signal);
  const text = cut_off || mistake ? "" : stripThinking(message.content).trim();
  const { name, sampling } = model.info;
  if (cut_off)
    onFault?.(`A text of ${name} was cut off at ${sampling.max_tokens} tokens. Raise --max-tokens.`);
  else if (!text)
    onFault?.(`${name} wrote no usable text (${mistake ?? "empty"}). Try a stronger --teacher.`);
  return text;
}

const quoted = (instructions: string): string =>
  `<instructions>\n${instructions.trim() || "(none)"}\n</instructions>`;

function unquoted(reply: string): string {
  const unwrapped = /^(?:```\w*\n(.*)\n```|<instructions>(.*)<\/instructions>)$/s.exec(reply);
  const text = (unwrapped?.[1] ?? unwrapped?.[2] ?? reply).trim();
  return text && `${text}\n`;
}

const leadOf = (instructions: string): string[] => [
  "An agent works under these standing instructions:",
  quoted(instructions),
];

/** Asks the model what went wrong. It sees only what the agent saw. */
async function diagnose(
  model: Model,
  instructions: string,
  records: readonly EpisodeRecord[],
  seed: number,
  signal: AbortSignal | undefined,
  onFault: OnFault | undefined,
): Promise<string> {
  const habits = habitsOf(records).join("\n");
  const worst = worstOf(records);
  const best = records
    .toSorted((a, b) => b.return - a.return)
    .find((record) => worst.every((bad) => bad.return < record.return));
  const show = (record: EpisodeRecord): string => transcript(record, worst[0]);
  const review = await ask(model, seed, signal, onFault, [
    ...leadOf(instructions),
    "These are its worst episodes:",
    ...worst.map(show),
    ...(best ? ["This is its best:", show(best)] : []),
    ...(habits ? [`Counted over all its episodes:\n${habits}`] : []),
    "Do not solve the tasks. In at most three sentences, say which habits of the agent lost it points, the root cause first.",
  ]);
  return [habits, review].filter(Boolean).join("\n\n");
}

/** Lets a model write revisions. Those of one round share one review of its episodes. */
export function reviser(
  model: Model,
  signal: AbortSignal | undefined,
  onFault?: OnFault,
): ImproveSettings["write"] {
  const diagnoses = new Map<number, Promise<string>>();
  return async (instructions, records, round, candidate) => {
    const asked = diagnoses.get(round) ?? diagnose(model, instructions, records, round, signal, onFault);
    diagnoses.set(round, asked);
    const diagnosis = await asked;
    const { prompt, tools = [] }: Observation = worstOf(records)[0]?.observation ?? { prompt: "" };
    const signatures = (tools as readonly ToolDefinition[]).map(signatureOf).join("\n");
    const reply = await ask(model, round * 1000 + candidate, signal, onFault, [
      ...leadOf(instructions),
      `One of its tasks:\n<task>\n${clip(prompt, CHARACTERS.task)}\n</task>`,
      ...(signatures ? [`Its tools:\n${signatures}`] : []),
      `A review of its episodes found:\n${diagnosis}`,
      `Write better standing instructions that will help on new tasks of this kind: ${ANGLES[candidate % ANGLES.length]}. ${KEEP_GENERAL}`,
    ]);
    return { diagnosis, text: unquoted(reply) };
  };
}

function signatureOf({ function: { name, parameters, description = "" } }: ToolDefinition): string {
  return `- ${name}(${Object.keys(parameters.properties ?? {}).join(", ")}): ${description}`;
}

/** Asks the model for one text with the strengths of several. */
export async function combine(
  model: Model,
  texts: readonly string[],
  seed: number,
  signal?: AbortSignal,
  onFault?: OnFault,
): Promise<string> {
  const reply = await ask(model, seed, signal, onFault, [
    "Each of these standing instructions made an agent do best on some task:",
    ...texts.map(quoted),
    `Combine them into one text, with no repeats or conflicts. ${KEEP_GENERAL}`,
  ]);
  return unquoted(reply);
}

/** A task that is worded like that of the `first` transcript is not shown again. */
function transcript(record: EpisodeRecord, first: EpisodeRecord | undefined): string {
  const steps = record.steps.map(({ action, observation }) => {
    // A call that names no tool stands for a reply that held nothing.
    if (action.tool === "" || action.text === "") return "Agent: (an empty or malformed reply)";
    const did = typeof action.text === "string" ? action.text : JSON.stringify(action);
    return `Agent: ${clip(did, CHARACTERS.step)}\nEnvironment: ${clip(observation.prompt, CHARACTERS.step)}`;
  });
  const skipped = steps.length - FIRST_STEPS - LAST_STEPS;
  if (skipped > 0) steps.splice(FIRST_STEPS, skipped, `(${skipped} steps are left out)`);
  const { prompt } = record.observation;
  const isShown = record !== first && prompt === first?.observation.prompt;
  return [
    `<episode score="${record.score.toFixed(2)}">`,
    `Task: ${isShown ? "(the same)" : clip(prompt, CHARACTERS.task)}`,
    ...steps,
    "</episode>",
  ].join("\n");
}

function clip(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit)}…` : text;
}
