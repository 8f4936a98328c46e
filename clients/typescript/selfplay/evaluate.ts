import { GymError } from "../../../envs/core/errors.js";
import type { JsonObject } from "../../../envs/core/json.js";
import type { Client } from "../client.js";
import type { Action, Episode } from "../episode.js";
import { wilson } from "../wilson.js";
import {
  type AzrMode,
  actionOf,
  type Completion,
  checkCount,
  complete,
  deriveSeed,
  EpisodeBatch,
  type Generate,
  promptOf,
} from "./batch.js";

export interface EvaluateSettings {
  /** `azr`, the newest version, by default. */
  readonly env?: string;
  /** Settles the prompts' sampling seeds. 0 by default. */
  readonly seed?: number;
  /** Rows in each call of `generate`. 256 by default. */
  readonly batchRows?: number;
  /** More options for every episode, such as `max_prompt_chars`. */
  readonly options?: JsonObject;
  /** Kept in each episode's record. */
  readonly notes?: JsonObject;
}

export interface PassAtK {
  readonly k: number;
  readonly value: number;
  /** A 95% Wilson interval over the rows. */
  readonly low: number;
  readonly high: number;
}

export interface Evaluation {
  /** For each k from 1 to `samples`. */
  readonly passAtK: readonly PassAtK[];
  /** How many samples of each scored row were right. */
  readonly rows: readonly { readonly index: number; readonly right: number }[];
  /** Rows that are not valid tasks. They are not scored. */
  readonly skipped: readonly { readonly index: number; readonly reason: string; readonly message: string }[];
}

/** Samples every row of one of the server's task sets `samples` times. It writes to no buffer. */
export async function evaluate(
  client: Client,
  generate: Generate<Completion>,
  taskSet: string,
  mode: AzrMode,
  samples = 1,
  settings: EvaluateSettings = {},
): Promise<Evaluation> {
  const { env = "azr", seed = 0, batchRows = 256, notes } = settings;
  checkCount("samples", samples, 1);
  checkCount("batchRows", batchRows, 1);
  const size = await sizeOf(client, taskSet);
  const rows: Evaluation["rows"][number][] = [];
  const skipped: Evaluation["skipped"][number][] = [];

  async function open(batch: EpisodeBatch, index: number): Promise<{ index: number; episode: Episode }[]> {
    const options = { ...settings.options, role: "solve", mode, task_set: taskSet, index };
    try {
      return [
        { index, episode: await batch.reset(env, deriveSeed(seed, "evaluate", mode, index), options, notes) },
      ];
    } catch (error) {
      if (!(error instanceof GymError) || error.code !== "INVALID_OPTIONS" || !error.details?.reason)
        throw error;
      skipped.push({ index, reason: String(error.details.reason), message: error.message });
      return [];
    }
  }

  for (let first = 0; first < size; first += batchRows) {
    await EpisodeBatch.run(client, batchRows, async (batch) => {
      const indexes = Array.from({ length: Math.min(batchRows, size - first) }, (_, i) => first + i);
      const opened = (await batch.map(indexes, (index) => open(batch, index))).flat();
      const prompts = opened.flatMap(({ episode }) =>
        Array.from({ length: samples }, (_, i) => promptOf(episode, "evaluate", i)),
      );
      const texts = (await complete(generate, prompts)).map(actionOf);
      const counted = await batch.map(opened, async ({ index, episode }, i) => ({
        index,
        right: await countRight(client, episode, texts.slice(i * samples, (i + 1) * samples), notes),
      }));
      rows.push(...counted);
    });
  }

  skipped.sort((a, b) => a.index - b.index);
  if (rows.length === 0)
    throw new GymError("INVALID_OPTIONS", `no row can be played in mode ${mode}: ${skipped[0]?.message}`);
  return { passAtK: Array.from({ length: samples }, (_, i) => passAt(i + 1, samples, rows)), rows, skipped };
}

async function sizeOf(client: Client, name: string): Promise<number> {
  const { task_sets } = await client.call("list_environments", {});
  const set = task_sets.find((item) => item.name === name);
  if (set) return set.rows;
  throw new GymError(
    "NOT_FOUND",
    `the server has no task set "${name}"; start it with --task-set ${name}=FILE`,
  );
}

/** The open episode takes the first sample, and each other sample is an episode like it. */
async function countRight(
  client: Client,
  episode: Episode,
  texts: readonly Action[],
  notes: JsonObject | undefined,
): Promise<number> {
  const [first = "", ...others] = texts;
  const reset = { env: episode.spec.env, seed: episode.seed, options: episode.spec.options, notes };
  const results = await Promise.all([
    episode.step(first),
    others.length > 0 ? client.grade(others.map((action) => ({ ...reset, action }))) : [],
  ]);
  let right = 0;
  for (const result of results.flat()) {
    if (result instanceof GymError) throw result;
    right += result.score;
  }
  return right;
}

/** The unbiased estimate of Chen et al., 2021: the chance that k of a row's samples hold a right one. */
function passAt(k: number, samples: number, rows: Evaluation["rows"]): PassAtK {
  let sum = 0;
  for (const { right } of rows) {
    let allWrong = 1;
    for (let i = 0; i < k; i++) allWrong *= Math.max(0, samples - right - i) / (samples - i);
    sum += 1 - allWrong;
  }
  const value = sum / rows.length;
  return { k, value, ...wilson(value, rows.length) };
}
