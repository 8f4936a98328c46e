import { isCutOff } from "../../../envs/core/cut-off.js";
import { SOLVED_SCORE } from "../../../envs/core/environment.js";
import { bareName } from "../../../envs/core/names.js";
import type { EpisodeRecord } from "../../../proto/record.js";
import type { ModelCall } from "../agent.js";

const AZR_FORMAT_REWARD = -1;

/** Names one episode of a benchmark. */
export type Slot = {
  readonly agent: string;
  readonly env: string;
  readonly group: string;
  readonly seed: number;
  /** Counts the repeats of one seed, from 0. */
  readonly run: number;
};

/** What an episode earned and used, or the means of these over many. */
export type Breakdown = {
  readonly parts: Readonly<Record<string, number>>;
  /** Absent in an environment without a budget. */
  readonly budget_spent?: number;
  readonly steps: number;
  readonly prompt_tokens: number;
  readonly completion_tokens: number;
};

export type Result = Slot &
  Breakdown & {
    /** In selfevo, by its first submission. Of a proposal: whether it is valid. */
    readonly solved: boolean;
    /** Only in selfevo: whether any submission solved it. */
    readonly solved_with_retries?: boolean;
    readonly proposal?: true;
    /** Set when it was played with tool definitions. */
    readonly native?: true;
    readonly score: number;
    readonly return: number;
    /** How many completions reached their length limit. */
    readonly cut_off: number;
    /** How many whole completions were empty, or not in a form that the environment could read. */
    readonly unusable?: number;
    readonly refusals?: number;
    /** How many completions were stopped for repeating themselves. */
    readonly repetitions?: number;
    /** How many of its tool calls lacked their tags. */
    readonly untagged?: number;
    /** The time that its completions took to write. */
    readonly seconds?: number;
    readonly level?: number;
    /** Absent in an earlier release's results.json that has lost its records. */
    readonly grader_revision?: number;
  };

/** An episode that a model or server failure ended. It has no score. */
export type Loss = Slot & { readonly cause: string; readonly message: string; readonly level?: number };

export function slotKey({ agent, env, group, seed, run }: Slot): string {
  return JSON.stringify([agent, env, group, seed, run]);
}

/** Reads an episode's figures from its record, whose notes name its slot. */
export function resultOf(record: EpisodeRecord): Result {
  const { agent, group, run } = record.notes as Pick<Slot, "agent" | "group" | "run">;
  const calls = record.steps.flatMap((step) => (step.notes?.calls as ModelCall[] | undefined) ?? []);
  const parts: Record<string, number> = {};
  for (const [name, value] of record.steps.flatMap((step) => Object.entries(step.reward_parts))) {
    parts[name] = (parts[name] ?? 0) + value;
  }
  const spent =
    Number(record.observation.budget_remaining) - Number(record.steps.at(-1)?.observation.budget_remaining);
  const { level, role } = record.spec.options;
  const proposal = (bareName(record.spec.env) === "azr" && role === "propose") || undefined;
  const hasRetries = allowsRetries(record.spec.env);
  const score = hasRetries ? firstScore(record) : record.score;
  return {
    agent,
    env: record.spec.env,
    group,
    seed: record.spec.seed,
    run,
    solved: proposal ? record.steps[0]?.metadata.valid === true : score >= SOLVED_SCORE,
    solved_with_retries: hasRetries ? record.score >= SOLVED_SCORE : undefined,
    proposal,
    native: calls.some((call) => call.tools?.length) || undefined,
    score: record.score,
    return: record.return,
    parts,
    budget_spent: Number.isNaN(spent) ? undefined : spent,
    steps: record.steps.length,
    prompt_tokens: calls.reduce((sum, call) => sum + call.prompt_tokens, 0),
    completion_tokens: calls.reduce((sum, call) => sum + call.completion_tokens, 0),
    cut_off: calls.filter((call) => call.cut_off).length,
    unusable: record.steps.filter((step) => isUnusable(record, step)).length,
    refusals: calls.filter((call) => call.mistake === "refusal").length || undefined,
    repetitions: calls.filter((call) => call.mistake === "repetition").length || undefined,
    untagged: calls.filter((call) => call.untagged).length || undefined,
    seconds: calls.reduce((sum, call) => sum + (call.seconds ?? 0), 0) || undefined,
    level: typeof level === "number" ? level : undefined,
    grader_revision: record.spec.grader_revision,
  };
}

function allowsRetries(env: string): boolean {
  return bareName(env) === "selfevo";
}

/** Whether `solved` is an earlier release's, which any submission could earn. */
export function countsRetries({ env, solved_with_retries }: Result): boolean {
  return allowsRetries(env) && solved_with_retries === undefined;
}

/** The score of the first submission. A reply that is cut off before it counts as a wrong one. */
function firstScore({ steps }: EpisodeRecord): number {
  for (const { action, observation, metadata } of steps) {
    const { kind } = (metadata?.verdict ?? {}) as { kind?: string };
    if (kind === "cut_off" || isCutOff(action)) return 0;
    const score = metadata?.first_submission_score ?? observation.submission_score;
    if (typeof score === "number") return score;
  }
  return 0;
}

function isUnusable({ spec }: EpisodeRecord, step: EpisodeRecord["steps"][number]): boolean {
  const [call, ...attempts] = (step.notes?.calls as ModelCall[] | undefined) ?? [];
  if (!call || call.cut_off || attempts.length > 0) return false;
  if (call.mistake) return call.mistake === "empty" || call.mistake === "malformed_call";
  if (bareName(spec.env) === "azr") return step.reward === AZR_FORMAT_REWARD;
  const { kind } = (step.metadata?.verdict ?? {}) as { kind?: string };
  if (kind) return kind === "no_answer" || kind === "unreadable";
  // Where an episode has an interface, a text that it can read brings a result or changes the strategy.
  const { text } = step.action;
  if (!spec.options.interface || typeof text !== "string" || text.includes("modify_strategy")) return false;
  const { tool_output, submission_score } = step.observation;
  return !step.terminated && tool_output === undefined && submission_score === undefined;
}
