import { type Awaitable, type Outside, SOLVED_SCORE, type Transition } from "../core/environment.js";
import type { Json } from "../core/json.js";
import { grade, type Verdict } from "../graders/grader.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import { definitionOf, type ToolRegistry } from "../tools/registry.js";
import type { SearchIndex } from "../tools/search/search.js";
import type { ToolResult } from "../tools/tool.js";
import { checkCall } from "../tools/tool-call.js";
import { isEcho } from "./echo.js";
import type { Intent } from "./intent.js";
import type { Manifest } from "./manifest.js";
import type { Prompts } from "./prompts.js";
import { DEFAULT_WEIGHTS, shapedReward } from "./reward.js";
import type { Strategy } from "./schemas.js";
import { advanced, canPay, offeredTools, remaining, retryCost, rounded, type State } from "./state.js";

export interface Services {
  readonly manifest: Manifest;
  readonly prompts: Prompts;
  readonly tools: ToolRegistry;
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
      return settle(services, state, { state, prompt: services.prompts.refusal(intent.reason) });
    case "give_up":
      return settle(services, state, { state, prompt: "You gave up.", ended: true });
    case "modify_strategy":
      return settle(services, state, changeStrategy(state, intent.strategy, services.prompts));
    case "use_tool":
      return useTool(state, intent.tool, intent.input, services, outside);
    case "submit":
      return submit(state, intent.answer, services, outside);
  }
}

function tooDear(state: State, what: string, cost: number): string {
  return `${what} costs ${rounded(cost)}, and the budget has only ${remaining(state)} left.`;
}

function changeStrategy(state: State, change: Partial<Strategy>, prompts: Prompts): Effect {
  const strategy = {
    prompt_style: change.prompt_style ?? state.strategy.prompt_style,
    reasoning_depth: change.reasoning_depth ?? state.strategy.reasoning_depth,
    use_tools: change.use_tools ?? state.strategy.use_tools,
  };
  const next = { ...state, strategy };
  return { state: next, prompt: prompts.strategy(state, next) };
}

function useTool(
  state: State,
  name: string,
  input: unknown,
  services: Services,
  outside: Outside,
): Awaitable<Transition<State>> {
  const { sandbox, library, prompts, tools } = services;
  const refuse = (reason: string): Transition<State> =>
    settle(services, state, { state, prompt: prompts.refusal(reason), toolOutput: reason });
  if (!state.strategy.use_tools) return refuse("Tools are off in the current strategy.");
  const call = checkCall(
    state.options.tools.map((offered) => tools.named(offered)),
    name,
    input,
  );
  if (call.kind === "refused") return refuse(call.reason);
  const { cost } = call.tool;
  if (!canPay(state, cost)) return refuse(tooDear(state, name, cost));

  const finish = ({ output }: ToolResult): Transition<State> => {
    const next = advanced(state, state.steps, state.spent + cost);
    return settle(services, state, {
      state: next,
      prompt: prompts.tool(next, output),
      cost,
      toolOutput: output,
    });
  };
  const { toolSeed: seed, task, options } = state;
  const context = { sandbox, seed, facts: task.facts ?? [], documents: options.documents, library, outside };
  const result = call.tool.run(call.input, context);
  return result instanceof Promise ? result.then(finish) : finish(result);
}

async function submit(
  state: State,
  answer: string,
  services: Services,
  outside: Outside,
): Promise<Transition<State>> {
  const { manifest, prompts, sandbox } = services;
  const cost = state.attempts.length > 0 ? retryCost(state, manifest) : 0;
  if (!canPay(state, cost)) {
    return settle(services, state, {
      state,
      prompt: `${tooDear(state, "A retry", cost)} You can still give up.`,
    });
  }
  const { question, expected, grader, row = { question } } = state.task;
  const verdict = isEcho(answer, state.task, manifest.wording.answerFormat)
    ? ECHO
    : await grade(grader, answer, { sandbox, outside, row, expected });
  const { score } = verdict;
  const attempts = [...state.attempts, { answer: shortened(answer), score }];
  const next = { ...state, spent: state.spent + cost, best: Math.max(state.best, score), attempts };
  const ended =
    score >= SOLVED_SCORE ||
    attempts.length >= state.options.max_submissions ||
    !canPay(next, retryCost(next, manifest));
  const lastStep = state.steps + 1 >= state.options.max_steps;
  return settle(services, state, {
    state: next,
    prompt: prompts.verdict(next, verdict, ended || lastStep),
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
function settle({ tools }: Services, before: State, effect: Effect): Transition<State> {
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
    observation.tools = offeredTools(state).map((name) => definitionOf(tools.named(name)));
  }
  const metadata = verdict && { verdict };
  return { state, observation, rewardParts, score: state.best, terminated: ended, truncated, metadata };
}
