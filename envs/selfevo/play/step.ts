import { andThen } from "../../core/and-then.js";
import type { Awaitable, Outside, TextAction, Transition } from "../../core/environment.js";
import { GymError } from "../../core/errors.js";
import type { Json, JsonObject } from "../../core/json.js";
import { countCharacters } from "../../graders/text/sentences.js";
import { type NeededResult, resultsNeeded } from "../../tools/caller-tools.js";
import { afterDifference } from "../../tools/executors/python.js";
import { definitionOf } from "../../tools/registry.js";
import type { Action } from "../schemas.js";
import { advanced, canPay, lengthLimit, remaining, type State } from "../state.js";
import { type Effect, effectOf, type Place, tooDear } from "./effects.js";
import { CUT_SHORT, type Intent, intentOfTyped, intentsOf } from "./intent.js";
import { paymentFor } from "./reward.js";
import type { Services } from "./services.js";

export function step(
  state: State,
  action: Action | TextAction,
  services: Services,
  outside: Outside,
): Awaitable<Transition<State>> {
  const needed: NeededResult[] = [];
  const first: Place = { outside, number: 0, needed };
  const effect =
    "type" in action
      ? effectOf(state, intentOfTyped(action), services, first)
      : playCompletion(state, action, services, first);
  return andThen(effect, (whole) => {
    // A result changes no later call, so the caller is asked for all of them at once.
    if (needed.length > 0) throw resultsNeeded(needed);
    const transition = settle(state, whole, services);
    return outside.shown ? asShown(outside.shown, state, transition) : transition;
  });
}

/** The policy's Python may show something else in a rebuild. That is no error, and its next call says so. */
function asShown(
  { prompt, tool_output }: JsonObject,
  before: State,
  now: Transition<State>,
): Transition<State> {
  const { state, observation } = now;
  if (!state.notebook || state.notebook === before.notebook || observation.tool_output === tool_output)
    return now;
  if (typeof prompt !== "string" || typeof tool_output !== "string") return now;
  const notebook = afterDifference(state.notebook, tool_output, String(observation.tool_output));
  return { ...now, state: { ...state, notebook }, observation: { ...observation, prompt, tool_output } };
}

/** Charges a completion for its length, where thinking has a price, and then plays it. */
function playCompletion(
  state: State,
  action: TextAction,
  services: Services,
  first: Place,
): Awaitable<Effect> {
  const { thinking_cost, budget } = state.options;
  if (thinking_cost === 0) return playAll(state, intentsOf(action, state, services), services, first);
  const length = lengthOf(action, state, first.outside);
  const cost = (thinking_cost * length) / 1000;
  if (!canPay(state, cost)) {
    const reason = `${tooDear(state, "The reply", cost)} It has no answer.`;
    const verdict = { score: 0, reason, kind: "cut_off" } as const;
    const spent = advanced(state, state.steps, budget);
    return { state: spent, prompt: reason, ended: true, verdict };
  }
  const paid = advanced(state, state.steps, state.spent + cost);
  const intents = length > lengthLimit(state) ? [CUT_SHORT] : intentsOf(action, paid, services);
  return playAll(paid, intents, services, first);
}

function lengthOf({ text }: TextAction, { options }: State, { completionTokens }: Outside): number {
  if (options.thinking_unit !== "tokens") return countCharacters(text);
  if (completionTokens !== undefined) return completionTokens;
  const fix = 'send the completion\'s count as "tokens" with the step';
  throw new GymError("INVALID_ACTION", `thinking is priced in tokens; ${fix}`);
}

function playAll(
  state: State,
  intents: readonly Intent[],
  services: Services,
  first: Place,
): Awaitable<Effect> {
  if (intents.length === 1) return effectOf(state, intents[0] as Intent, services, first);
  return playInOrder(state, intents, services, first);
}

/** Plays until the episode ends. Each result is numbered, so that the model can tell whose it is. */
async function playInOrder(
  state: State,
  intents: readonly Intent[],
  services: Services,
  first: Place,
): Promise<Effect> {
  const effects: Effect[] = [];
  for (const [number, intent] of intents.entries()) {
    const effect = await effectOf(effects.at(-1)?.state ?? state, intent, services, { ...first, number });
    effects.push(effect);
    if (effect.ended) break;
  }
  const last = effects.at(-1) as Effect;
  const numbered = (texts: readonly string[]): string =>
    texts.map((text, number) => `Result ${number + 1}:\n${text}`).join("\n\n");
  const results = numbered(effects.map(({ toolOutput, prompt }) => toolOutput ?? prompt));
  const judged = effects.findLast(({ verdict }) => verdict);
  return {
    state: last.state,
    prompt: last.ended ? results : services.prompts.tool(last.state, results),
    ended: last.ended,
    toolOutput: effects.some(({ toolOutput }) => toolOutput !== undefined) ? results : undefined,
    verdict: judged?.verdict,
    submitted: judged?.submitted,
  };
}

/** Counts the step, truncates at the step limit, and works out the reward. */
function settle(before: State, effect: Effect, { toolbox }: Services): Transition<State> {
  const { options } = before;
  const { verdict, toolOutput, ended = false } = effect;
  const steps = before.steps + 1;
  const truncated = !ended && steps >= options.max_steps;
  const { parts: rewardParts, earned } = paymentFor(before, effect.state);
  const state = advanced(effect.state, steps, effect.state.spent, earned);

  const observation: { prompt: string; [field: string]: Json | undefined } = {
    prompt: truncated ? `${effect.prompt}\nNo steps are left.` : effect.prompt,
    budget_remaining: remaining(state),
  };
  if (toolOutput !== undefined) observation.tool_output = toolOutput;
  if (verdict && effect.submitted) observation.submission_score = verdict.score;
  if (options.interface === "native_tools" && state.strategy.use_tools !== before.strategy.use_tools) {
    observation.tools = toolbox.offered(state).map(definitionOf);
  }
  // One reply can submit several times, and the verdict is only that of the last.
  const hidesFirst =
    before.attempts.length === 0 && state.attempts.length > Number(effect.submitted ?? false);
  const first = hidesFirst ? state.attempts[0] : undefined;
  const metadata = verdict && { verdict, ...(first && { first_submission_score: first.score }) };
  return { state, observation, rewardParts, score: state.best, terminated: ended, truncated, metadata };
}
