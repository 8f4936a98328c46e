import { type Awaitable, type Outside, SOLVED_SCORE, type Transition } from "../core/environment.js";
import type { Json } from "../core/json.js";
import { grade, type Verdict } from "../graders/grader.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import type { SearchIndex } from "../tools/search/search.js";
import type { ToolResult } from "../tools/tool.js";
import { checkCall } from "../tools/tool-call.js";
import { isEcho } from "./echo.js";
import type { Intent } from "./intent.js";
import { refusalPrompt, strategyPrompt, toolPrompt, verdictPrompt } from "./prompts.js";
import { DEFAULT_WEIGHTS, shapedReward } from "./reward.js";
import type { Strategy } from "./schemas.js";
import { advanced, canPay, offeredTools, remaining, retryCost, rounded, type State } from "./state.js";
import { definitionOf, toolNamed } from "./toolbox.js";

export interface Services {
  readonly sandbox: Sandbox;
  readonly library: SearchIndex | undefined;
}

/** What an action did, before the step limit and the reward are applied. */
type Effect = {
  readonly state: State;
  readonly prompt: string;
  readonly cost?: number;
  readonly ended?: boolean;
  readonly toolOutput?: string;
  readonly verdict?: Verdict;
};

const KEPT_ANSWER_CHARS = 200;
const ECHO: Verdict = { score: 0, reason: "The answer only repeats the prompt." };

export function step(
  state: State,
  intent: Intent,
  services: Services,
  outside: Outside,
): Awaitable<Transition<State>> {
  switch (intent.type) {
    case "unparsed":
      return settle(state, refusal(state, intent.reason));
    case "give_up":
      return settle(state, { state, prompt: "You gave up.", ended: true });
    case "modify_strategy":
      return settle(state, changeStrategy(state, intent.strategy));
    case "use_tool":
      return useTool(state, intent.tool, intent.input, services, outside);
    case "submit":
      return submit(state, intent.answer, services.sandbox, outside);
  }
}

function refusal(state: State, reason: string): Effect {
  return { state, prompt: refusalPrompt(reason) };
}

function tooDear(state: State, what: string, cost: number): string {
  return `${what} costs ${rounded(cost)}, and the budget has only ${remaining(state)} left.`;
}

function changeStrategy(state: State, change: Partial<Strategy>): Effect {
  const strategy = {
    prompt_style: change.prompt_style ?? state.strategy.prompt_style,
    reasoning_depth: change.reasoning_depth ?? state.strategy.reasoning_depth,
    use_tools: change.use_tools ?? state.strategy.use_tools,
  };
  const next = { ...state, strategy };
  return { state: next, prompt: strategyPrompt(state, next) };
}

function useTool(
  state: State,
  name: string,
  input: unknown,
  { sandbox, library }: Services,
  outside: Outside,
): Awaitable<Transition<State>> {
  const refuse = (reason: string): Transition<State> =>
    settle(state, { ...refusal(state, reason), toolOutput: reason });
  if (!state.strategy.use_tools) return refuse("Tools are off in the current strategy.");
  const call = checkCall(state.options.tools.map(toolNamed), name, input);
  if (call.kind === "refused") return refuse(call.reason);
  const { cost } = call.tool;
  if (!canPay(state, cost)) return refuse(tooDear(state, name, cost));

  const finish = ({ output }: ToolResult): Transition<State> => {
    const next = advanced(state, state.steps, state.spent + cost);
    return settle(state, { state: next, prompt: toolPrompt(next, output), cost, toolOutput: output });
  };
  const { toolSeed: seed, task, options } = state;
  const context = { sandbox, seed, facts: task.facts ?? [], documents: options.documents, library, outside };
  const result = call.tool.run(call.input, context);
  return result instanceof Promise ? result.then(finish) : finish(result);
}

async function submit(
  state: State,
  answer: string,
  sandbox: Sandbox,
  outside: Outside,
): Promise<Transition<State>> {
  const cost = state.attempts.length > 0 ? retryCost(state) : 0;
  if (!canPay(state, cost)) {
    return settle(state, { state, prompt: `${tooDear(state, "A retry", cost)} You can still give up.` });
  }
  const { question, expected, grader, row = { question } } = state.task;
  const verdict = isEcho(answer, state.task)
    ? ECHO
    : await grade(grader, answer, { sandbox, outside, row, expected });
  const { score } = verdict;
  const attempts = [...state.attempts, { answer: shortened(answer), score }];
  const next = { ...state, spent: state.spent + cost, best: Math.max(state.best, score), attempts };
  const ended =
    score >= SOLVED_SCORE ||
    attempts.length >= state.options.max_submissions ||
    !canPay(next, retryCost(next));
  const lastStep = state.steps + 1 >= state.options.max_steps;
  return settle(state, {
    state: next,
    prompt: verdictPrompt(next, verdict, ended || lastStep),
    cost,
    ended,
    verdict,
  });
}

function shortened(answer: string): string {
  if (answer.length <= KEPT_ANSWER_CHARS) return answer;
  return `${answer.slice(0, KEPT_ANSWER_CHARS).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Counts the step, truncates at the step limit, and works out the reward. */
function settle(before: State, effect: Effect): Transition<State> {
  const { options } = before;
  const { verdict, toolOutput, ended = false } = effect;
  const steps = before.steps + 1;
  const truncated = !ended && steps >= options.max_steps;
  const state = advanced(effect.state, steps, truncated ? options.budget : effect.state.spent);
  const gain = state.best - before.best;
  const rewardParts =
    options.reward === "outcome"
      ? { accuracy: gain }
      : shapedReward(options.reward_weights ?? DEFAULT_WEIGHTS, {
          gain,
          retry: before.attempts.length > 0,
          spent: (truncated ? remaining(before) : (effect.cost ?? 0)) / options.budget,
          spare: state.best >= SOLVED_SCORE ? 1 - before.steps / options.max_steps : 0,
        });

  const observation: { prompt: string; [field: string]: Json | undefined } = {
    prompt: truncated ? `${effect.prompt}\nNo steps are left.` : effect.prompt,
    budget_remaining: remaining(state),
  };
  if (toolOutput !== undefined) observation.tool_output = toolOutput;
  if (verdict) observation.submission_score = verdict.score;
  if (options.interface === "native_tools" && state.strategy.use_tools !== before.strategy.use_tools) {
    observation.tools = offeredTools(state).map(definitionOf);
  }
  const metadata = verdict && { verdict };
  return { state, observation, rewardParts, score: state.best, terminated: ended, truncated, metadata };
}
