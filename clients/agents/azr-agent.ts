import type { Observation } from "../../envs/core/environment.js";
import type { ModelCall, Play, PlayContext } from "./agent.js";
import { Chat, fullEffort } from "./chat.js";
import type { Model, Piece } from "./model.js";
import { TakingTurns } from "./taking-turns.js";

/** Solves in one step. A valid proposal gets a second step: the solver's attempts, each in a fresh chat. */
export async function* playAzr(
  model: Model,
  instructions: string,
  first: Observation,
  context: PlayContext,
): Play {
  const effort = fullEffort(model);
  const task = yield* new Chat(model, instructions, first, context).turn(effort);
  const count = Number(task.attempts);
  const turns = context.onText && new TakingTurns(context.onText, count);
  const failure = new AbortController();
  const attempts = Array.from({ length: count }, async (_, attempt) => {
    const samplingSeed = context.samplingSeed + attempt + 1;
    const signal = AbortSignal.any([failure.signal, ...(context.signal ? [context.signal] : [])]);
    const onText = turns && ((piece: Piece) => turns.hear(attempt, piece));
    const chat = new Chat(model, instructions, task, { ...context, samplingSeed, signal, onText });
    const { message, call } = await chat.ask(effort);
    turns?.end(attempt);
    const action = chat.textAction(message, call);
    return { call, completion: action.finish_reason ? action : action.text };
  });
  // Once one attempt has failed, the others are of no use.
  const replies = await Promise.all(attempts).finally(() => failure.abort());
  yield {
    action: { type: "attempts", completions: replies.map(({ completion }) => completion ?? "") },
    calls: replies.map(({ call }): ModelCall => call),
  };
}
