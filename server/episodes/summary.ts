// What the store indexes of a record.

import { hash } from "node:crypto";
import { SOLVED_SCORE } from "../../envs/core/environment.js";
import { isJsonObject, type Json } from "../../envs/core/json.js";
import type { EpisodeRecord, RecordedStep, Spec } from "../../proto/record.js";
import { VERDICT_KINDS, type VerdictKind } from "../../proto/runs.js";
import type { Measures, StoredSummary } from "../store/records/rows.js";

/** The rollouts of a group stand side by side, and mostly share their specification. */
let last: { readonly spec: Spec; readonly task: string } | undefined;

export function summaryOf(record: EpisodeRecord): StoredSummary {
  const { spec, labels = {} } = record;
  const { env, seed, options } = spec;
  const labelled = Object.keys(labels).length > 0;
  if (labelled && last?.spec !== spec) last = { spec, task: taskKey(record) };
  return {
    episode_id: record.episode_id,
    started_at: record.started_at,
    env,
    seed,
    family: text(options.family),
    difficulty: text(options.difficulty),
    role: text(options.role),
    mode: text(options.mode),
    buffer: text(options.buffer),
    status: record.status,
    steps: record.steps.length,
    score: record.score,
    total_reward: record.return,
    labels: labelled ? labels : undefined,
    task: labelled ? last?.task : undefined,
    measures: labelled ? measuresOf(record) : undefined,
  };
}

function text(option: Json | undefined): string {
  return typeof option === "string" ? option : "";
}

/** With the family, role and mode it names a task, whatever the prompt, tools, grader and reward. */
function taskKey({ spec, embedded }: EpisodeRecord): string {
  const { task, task_id, task_set, level, difficulty, split } = spec.options;
  const row = task_set !== undefined && isJsonObject(embedded?.task) ? embedded.task : undefined;
  const read = isJsonObject(row?.options) ? row.options.task : (row?.row ?? row);
  const given = task ?? read ?? task_id;
  const asked = isJsonObject(given) && given.question ? [given.question, given.choices] : given;
  if (asked) return hash("sha1", JSON.stringify(asked), "base64").slice(0, 16);
  return [spec.env, spec.seed, level ?? difficulty, split, spec.digests.buffer].join();
}

function measuresOf({ spec, steps }: EpisodeRecord): Measures {
  const { level } = spec.options;
  const measures: Measures = { characters: 0, level: typeof level === "number" ? level : undefined };
  for (const step of steps) {
    const { action, tokens } = step;
    measures.characters += (typeof action.text === "string" ? action.text : JSON.stringify(action)).length;
    if (tokens?.prompt !== undefined) measures.prompt = (measures.prompt ?? 0) + tokens.prompt;
    if (tokens?.completion !== undefined)
      measures.completion = (measures.completion ?? 0) + tokens.completion;
    const kind = verdictKind(step);
    if (kind === "cut_off") measures.cut_off = true;
    measures.verdict = kind ?? measures.verdict;
  }
  return measures;
}

/** `metadata.verdict` is the kind itself, or holds it. One that holds only a score has the kind of that score. */
function verdictKind({ action, metadata: { verdict } }: RecordedStep): VerdictKind | undefined {
  if (action.finish_reason === "length") return "cut_off";
  const kind = isJsonObject(verdict) ? (verdict.kind ?? kindOfScore(verdict.score)) : verdict;
  return VERDICT_KINDS.find((known) => known === kind);
}

function kindOfScore(score: Json | undefined): VerdictKind | undefined {
  if (typeof score !== "number") return undefined;
  if (score >= SOLVED_SCORE) return "right";
  return score > 0 ? "partial" : "wrong";
}
