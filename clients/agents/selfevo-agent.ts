import type { Observation } from "../../envs/core/environment.js";
import type { Play, PlayContext } from "./agent.js";
import { Chat, fullEffort } from "./chat.js";
import type { Model } from "./model.js";
import { type Attempt, deepen, effortOf, recommend, type Strategy, sameStrategy } from "./strategy.js";

const STARTING_STRATEGY: Strategy = { prompt_style: "direct", reasoning_depth: 1, use_tools: true };

/** For `selfevo-v1`: follows the recommended strategy, and after each low score takes a new one. */
export async function* playSelfEvo(
  model: Model,
  instructions: string,
  first: Observation,
  context: PlayContext,
): Play {
  const chat = new Chat(model, instructions, first, context);
  const attempts: Attempt[] = [];
  let current = STARTING_STRATEGY;
  for (;;) {
    const { strategy, reason } = recommend(String(first.question), attempts);
    if (!sameStrategy(strategy, current)) {
      chat.observe(yield { action: { type: "modify_strategy", strategy }, reasoning: reason });
      current = strategy;
    }
    const effort = effortOf(strategy, model.info.sampling.max_tokens);
    let score: unknown;
    while (typeof score !== "number") score = (yield* chat.turn(effort)).submission_score;
    attempts.push({ strategy, score });
  }
}

/**
 * For later versions: starts with the episode's own strategy, and deepens it after each low score. Every try
 * has the whole token limit, and keeps its tools, since some families cannot be solved without theirs.
 */
export async function* playLevelled(
  model: Model,
  instructions: string,
  first: Observation,
  context: PlayContext,
): Play {
  const chat = new Chat(model, instructions, first, context);
  let current: Strategy = { ...STARTING_STRATEGY, ...context.terms?.strategy };
  for (;;) {
    const think = current.prompt_style === "chain_of_thought";
    const { submission_score: score } = yield* chat.turn({ ...fullEffort(model), think });
    if (typeof score !== "number") continue;
    const { strategy, reason } = deepen({ strategy: current, score });
    if (sameStrategy(strategy, current)) continue;
    chat.observe(yield { action: { type: "modify_strategy", strategy }, reasoning: reason });
    current = strategy;
  }
}
