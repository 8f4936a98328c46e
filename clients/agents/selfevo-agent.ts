import type { Observation } from "../../envs/core/environment.js";
import type { Play, PlayContext } from "./agent.js";
import { Chat } from "./chat.js";
import type { Model } from "./model.js";
import { type Attempt, effortOf, recommend, type Strategy, sameStrategy } from "./strategy.js";

const STARTING_STRATEGY: Strategy = { prompt_style: "direct", reasoning_depth: 1, use_tools: true };

/** Follows the recommended strategy, and after each low score takes a new one and tries again. */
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
