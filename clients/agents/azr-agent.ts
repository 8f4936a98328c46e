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
    Array.from({ length: Number(task.attempts) }, async (_, attempt) => {
      const samplingSeed = context.samplingSeed + attempt + 1;
      // The attempts are written at the same time, so they are not streamed.
      const chat = new Chat(model, instructions, task, { ...context, samplingSeed, onText: undefined });
      const { message, call } = await chat.ask(effort);
      const action = chat.textAction(message, call);
      return { call, completion: action.finish_reason ? action : action.text };
    }),
  );
  yield {
    action: { type: "attempts", completions: replies.map(({ completion }) => completion ?? "") },
    calls: replies.map(({ call }): ModelCall => call),
  };
}
