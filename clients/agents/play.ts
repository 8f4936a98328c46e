import type { JsonObject } from "../../envs/core/json.js";
import type { GivenLabels } from "../../proto/labels.js";
import type { Outcome, TokenCounts } from "../../proto/record.js";
import type { Client, Episode } from "../typescript/exports.js";
import type { Agent, Decision, Terms } from "./agent.js";
import type { OnText } from "./model.js";

/** Stops an agent in an environment that has no step limit of its own. */
const MOST_STEPS = 1000;

export type PlayedStep = Decision & { readonly index: number; readonly outcome: Outcome };

export type PlaySettings = {
  readonly env: string;
  readonly seed?: number | undefined;
  readonly options?: JsonObject | undefined;
  /** Seeds the model's sampling. 0 when absent. */
  readonly samplingSeed?: number;
  /** Added to the record's notes. */
  readonly notes?: JsonObject;
  /** With labels, each step has the model's token counts too. */
  readonly labels?: GivenLabels | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly onReset?: (episode: Episode) => void;
  /** Hears the completion of the coming step as it is written. */
  readonly onText?: OnText | undefined;
  /** The next step waits for it. */
  readonly onStep?: (step: PlayedStep) => unknown;
};

/**
 * Lets an agent play one episode. The episode comes back open, for the caller to read, fork and close.
 * When the model, the server or `signal` stops it early, it is closed and the error is thrown.
 */
export async function playEpisode(
  client: Client,
  agent: Agent,
  settings: PlaySettings,
): Promise<{ episode: Episode; steps: PlayedStep[] }> {
  const { env, seed, signal, samplingSeed = 0 } = settings;
  const episode = await client.reset(env, {
    seed,
    options: { ...agent.options, ...settings.options },
    notes: { ...settings.notes, agent: agent.label, model: agent.model },
    labels: settings.labels,
  });
  const steps: PlayedStep[] = [];
  try {
    settings.onReset?.(episode);
    let { observation } = episode.outcome;
    const { strategy, thinking, thinking_cost } = episode.spec.options as Terms;
    const terms = { strategy, thinking, thinking_cost };
    const play = agent.play(observation, { samplingSeed, signal, onText: settings.onText, terms });
    while (!episode.done && steps.length < MOST_STEPS) {
      const next = await play.next(observation);
      signal?.throwIfAborted();
      if (next.done) break;
      const { action, calls, reasoning } = next.value;
      const tokens = calls && (settings.labels || thinking_cost) ? tokensOf(calls) : undefined;
      const outcome = await episode.step(action, { notes: calls ? { calls } : { reasoning }, tokens });
      const step = { ...next.value, index: steps.length, outcome };
      steps.push(step);
      observation = outcome.observation;
      await settings.onStep?.(step);
    }
    return { episode, steps };
  } catch (error) {
    await episode.close();
    throw error;
  }
}

/** A model's server that counts nothing gives 0. */
function tokensOf(calls: NonNullable<Decision["calls"]>): TokenCounts | undefined {
  const prompt = calls.reduce((sum, call) => sum + call.prompt_tokens, 0);
  const completion = calls.reduce((sum, call) => sum + call.completion_tokens, 0);
  return prompt + completion > 0 ? { prompt, completion } : undefined;
}
