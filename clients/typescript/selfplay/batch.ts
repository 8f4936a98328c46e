import { isCutOff } from "../../../envs/core/cut-off.js";
import type { Observation, TextAction } from "../../../envs/core/environment.js";
import type { JsonObject } from "../../../envs/core/json.js";
import type { Client } from "../client.js";
import type { Episode } from "../episode.js";

export type AzrMode = "deduction" | "abduction" | "induction";

/** Only `propose` and `solve` completions are trained on. An `attempt` only rates a proposal. */
export type Purpose = "seed" | "propose" | "attempt" | "solve" | "evaluate";

/** One completion to sample, in a fresh context. */
export interface Prompt {
  readonly messages: readonly { readonly role: "user"; readonly content: string }[];
  readonly purpose: Purpose;
  readonly mode: AzrMode;
  /** Below 2^31, and different for each attempt. Sample with it to make a run repeatable. */
  readonly seed: number;
  /** What the message shows, as fields. */
  readonly observation: Observation;
}

/** An object comes back untouched in its sample, so it can carry token ids and log-probabilities. */
export type Completion = string | { readonly text: string; readonly finish_reason?: string | null };

/** Gives one completion for each prompt, in order. The prompts of one call share their purpose. */
export type Generate<C extends Completion = Completion> = (
  prompts: readonly Prompt[],
) => readonly C[] | Promise<readonly C[]>;

/** FNV-1a, 64 bits, of the parts joined with "/", cut to its top 53 bits. The Python client does the same. */
export function deriveSeed(...parts: readonly (string | number)[]): number {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(parts.join("/"))) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  }
  return Number(hash >> 11n);
}

/** The prompt for an episode's latest observation. `sample` tells apart the completions of one prompt. */
export function promptOf(episode: Episode, purpose: Purpose, sample = 0): Prompt {
  const { observation } = episode;
  return {
    messages: [{ role: "user", content: observation.prompt }],
    purpose,
    mode: observation.mode as AzrMode,
    seed: (deriveSeed(episode.seed, purpose) + sample) % 2 ** 31,
    observation,
  };
}

/** Only a completion that was cut off needs more than its text. */
export function actionOf(completion: Completion): string | TextAction {
  if (typeof completion === "string") return completion;
  return isCutOff(completion) ? { text: completion.text, finish_reason: "length" } : completion.text;
}

/** Calls `generate` and checks what it gives: a fault of the sampler must not be scored as the policy's. */
export async function complete<C extends Completion>(
  generate: Generate<C>,
  prompts: readonly Prompt[],
): Promise<readonly C[]> {
  if (prompts.length === 0) return [];
  const completions: readonly C[] = await generate(prompts);
  if (!Array.isArray(completions) || completions.length !== prompts.length) {
    throw new TypeError(`generate must return a list of ${prompts.length} completions, one for each prompt`);
  }
  const bad = completions.findIndex((item) => typeof item !== "string" && typeof item?.text !== "string");
  if (bad >= 0)
    throw new TypeError(`generate's completion ${bad} is not a string or an object with a string \`text\``);
  return completions;
}

export function checkCount(name: string, value: number, least: number): number {
  if (Number.isSafeInteger(value) && value >= least) return value;
  throw new RangeError(`${name} must be a whole number, at least ${least}; it is ${value}`);
}

/** Episodes that are played together, with a bound on calls in flight, and closed together. */
export class EpisodeBatch {
  readonly #client: Client;
  readonly #concurrency: number;
  readonly #episodes: Episode[] = [];

  /** Closes the batch's episodes however `play` ends. */
  static async run<T>(
    client: Client,
    concurrency: number,
    play: (batch: EpisodeBatch) => Promise<T>,
  ): Promise<T> {
    const batch = new EpisodeBatch(client, concurrency);
    try {
      return await play(batch);
    } finally {
      // Whatever cannot be closed is reclaimed when its lease ends.
      await batch.map(batch.#episodes, (episode) => episode.close()).catch(() => {});
    }
  }

  private constructor(client: Client, concurrency: number) {
    this.#client = client;
    this.#concurrency = concurrency;
  }

  async reset(
    env: string,
    seed: number,
    options: JsonObject,
    notes: JsonObject | undefined,
    labels?: Readonly<Record<string, string>>,
  ): Promise<Episode> {
    const episode = await this.#client.reset(env, { seed, options, notes, labels });
    this.#episodes.push(episode);
    return episode;
  }

  /** Results are in the items' order. After a failure it starts no more, and waits for those under way. */
  async map<Item, Result>(
    items: readonly Item[],
    act: (item: Item, i: number) => Promise<Result>,
  ): Promise<Result[]> {
    const results: Result[] = [];
    const failures: unknown[] = [];
    let next = 0;
    async function work(): Promise<void> {
      while (next < items.length && failures.length === 0) {
        const i = next++;
        try {
          results[i] = await act(items[i] as Item, i);
        } catch (error) {
          failures.push(error);
        }
      }
    }
    await Promise.all(Array.from({ length: Math.min(this.#concurrency, items.length) }, work));
    if (failures.length > 0) throw failures[0];
    return results;
  }
}
