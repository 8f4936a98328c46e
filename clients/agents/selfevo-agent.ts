import type { Observation } from "../../envs/core/environment.js";
import { canonicalJson } from "../../envs/core/json.js";
import type { Play, PlayContext } from "./agent.js";
import { Chat, fullEffort } from "./chat.js";
import type { Model } from "./model.js";

type Strategy = {
  readonly prompt_style: "direct" | "chain_of_thought";
  readonly reasoning_depth: number;
  readonly use_tools: boolean;
};

const STARTING_STRATEGY: Strategy = { prompt_style: "direct", reasoning_depth: 1, use_tools: true };
const MAX_DEPTH = 5;

/**
 * Starts with the episode's own strategy, and deepens it after each low score. Every try has the whole token
 * limit, and keeps its tools, since some families cannot be solved without theirs.
 */
export async function* playSelfEvo(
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
    const strategy = deepened(current, score);
    if (canonicalJson(strategy) === canonicalJson(current)) continue;
    const reasoning = `The last answer scored ${score.toFixed(2)}, so reason more deeply and check with tools.`;
    chat.observe(yield { action: { type: "modify_strategy", strategy }, reasoning });
    current = strategy;
  }
}

function deepened({ reasoning_depth: depth }: Strategy, score: number): Strategy {
  const reasoning_depth = Math.min(MAX_DEPTH, depth + (score >= 0.5 ? 1 : 2));
  return { prompt_style: "chain_of_thought", reasoning_depth, use_tools: true };
}
