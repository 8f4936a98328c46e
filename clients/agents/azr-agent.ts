import type { Observation } from "../../envs/core/environment.js";
import type { ModelCall, Play, PlayContext } from "./agent.js";
import { Chat, fullEffort } from "./chat.js";
import type { Model } from "./model.js";

/** Solves in one step. A valid proposal gets a second step: the solver's attempts, each in a fresh chat. */
export async function* playAzr(
  model: Model,
  instructions: string,
  first: Observation,
  context: PlayContext,
): Play {
  const effort = fullEffort(model);
  const task = yield* new Chat(model, instructions, first, context).turn(effort);
  const replies = await Promise.all(
    Array.from({ length: Number(task.attempts) }, (_, attempt) => {
      const samplingSeed = context.samplingSeed + attempt + 1;
      // The attempts are written at the same time, so they are not streamed.
      return new Chat(model, instructions, task, { ...context, samplingSeed, onText: undefined }).ask(effort);
    }),
  );
  const completions = replies.map(({ message, call }) =>
    call.cut_off || call.mistake ? "" : message.content,
  );
  yield {
    action: { type: "attempts", completions },
    calls: replies.map(({ call }): ModelCall => call),
  };
}
