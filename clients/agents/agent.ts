import type { Observation } from "../../envs/core/environment.js";
import type { JsonObject } from "../../envs/core/json.js";
import type { Message, Mistake, ModelInfo, OnText, ToolCall } from "./model.js";

/** A policy for one environment. It sees observations and nothing else of an episode. */
export interface Agent {
  /** For people, such as `scripted (model-free)`. */
  readonly label: string;
  /** Absent for a model-free agent. */
  readonly model?: ModelInfo;
  /** The reset options that the agent prefers. The caller's own take precedence. */
  readonly options?: JsonObject;
  play(first: Observation, context: PlayContext): Play;
}

export type PlayContext = {
  /** Seeds the model's sampling. It is not the episode's seed. */
  readonly samplingSeed: number;
  readonly signal?: AbortSignal | undefined;
  readonly onText?: OnText | undefined;
  /** The episode's options that say how to talk to it. None of them tells of the task. */
  readonly terms?: Terms;
};

export type Terms = {
  readonly strategy?: JsonObject;
  readonly thinking?: string;
  readonly thinking_cost?: number;
};

/** Yields each decision and gets the observation that follows it. Returning leaves the episode unfinished. */
export type Play<Result = void> = AsyncGenerator<Decision, Result, Observation>;

export type Decision = {
  readonly action: JsonObject;
  /** Why the agent acts so, for a person to read. */
  readonly reasoning?: string;
  /** The model calls made since the decision before. */
  readonly calls?: readonly ModelCall[];
};

export type ModelCall = {
  /**
   * What the call added to the chat, ending with the reply. An episode's calls add up to its whole chat, except
   * that later calls see only the start of a reply that was cut off or is a mistake.
   */
  readonly messages: readonly Message[];
  readonly max_tokens: number;
  readonly seed: number;
  readonly think: boolean;
  /** The names of the tools whose definitions were sent. */
  readonly tools: readonly string[];
  readonly cut_off: boolean;
  readonly prompt_tokens: number;
  readonly completion_tokens: number;
  readonly mistake?: Mistake;
  /** The tool calls in such a reply, which were not run. */
  readonly unplayed?: readonly ToolCall[];
  /** Set when the model wrote its tool call as bare JSON, and the agent read it as a call. */
  readonly untagged?: true;
  /** Such a reply as it was written. The chat holds only the call and what came before it. */
  readonly written?: string;
  readonly seconds?: number;
};
