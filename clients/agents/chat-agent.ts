import type { Observation } from "../../envs/core/environment.js";
import type { Play, PlayContext } from "./agent.js";
import { Chat, type Effort, fullEffort } from "./chat.js";
import type { Model } from "./model.js";

/** Passes each prompt to the model and each reply to the environment. It suits any environment. */
export async function* playChat(
  model: Model,
  instructions: string,
  first: Observation,
  context: PlayContext,
  rules: Pick<Effort, "oneCall" | "markMistakes"> = {},
): Play {
  const chat = new Chat(model, instructions, first, context);
  for (;;) yield* chat.turn({ ...fullEffort(model), ...rules });
}
