// What each intent does to an episode, before the step limit and the reward are applied.

import { andThen } from "../../core/and-then.js";
import { detached } from "../../core/detached.js";
import { type Awaitable, type Outside, SOLVED_SCORE } from "../../core/environment.js";
import type { Json } from "../../core/json.js";
import { type GradeContext, grade, type Verdict } from "../../graders/grader.js";
import { shortened } from "../../graders/verdict.js";
import type { NeededResult } from "../../tools/caller-tools.js";
import { type FenceStyle, fenceResult } from "../../tools/code-fence.js";
import { PYTHON } from "../../tools/executors/python.js";
import type { ToolContext } from "../../tools/registry.js";
import { checkCall } from "../../tools/tool-call.js";
import { withChange } from "../start.js";
import { advanced, canPay, remaining, retryCost, rounded, type State } from "../state.js";
import type { Intent } from "./intent.js";
import type { Services } from "./services.js";

export type Effect = {
  readonly state: State;
  readonly prompt: string;
  readonly ended?: boolean;
  readonly toolOutput?: string;
  readonly verdict?: Verdict;
  /** Whether the verdict is that of a submission, and not of a reply with no answer. */
  readonly submitted?: boolean;
};

/** Where an intent stands in its step. */
export interface Place {
  readonly outside: Outside;
  /** From 0, among the intents of one completion. */
  readonly number: number;
  /** Collects the calls whose results the caller has yet to send. */
  readonly needed: NeededResult[];
}

const KEPT_ANSWER_CHARS = 200;

export function effectOf(state: State, intent: Intent, services: Services, place: Place): Awaitable<Effect> {
  const { prompts } = services;
  switch (intent.type) {
    case "unparsed":
      return { state, prompt: prompts.refusal(state, intent.reason) };
    case "unfinished":
      return unanswered(state, intent.verdict, services);
    case "give_up":
      return { state, prompt: "You gave up.", ended: true };
    case "modify_strategy": {
      const next = { ...state, strategy: withChange(state.strategy, intent.strategy) };
      return { state: next, prompt: prompts.strategy(state, next) };
    }
    case "use_tool":
      return useTool(state, intent.tool, intent.input, services, place);
    case "fence":
      return useTool(state, PYTHON, { code: intent.code }, services, place, intent.style);
    case "submit":
      return submit(state, intent.answer, true, services, place.outside);
    case "reply":
      return submit(state, intent.text, false, services, place.outside);
  }
}

export function tooDear(state: State, what: string, cost: number): string {
  return `${what} costs ${rounded(cost)}, and the budget has only ${remaining(state)} left.`;
}

function useTool(
  state: State,
  name: string,
  input: unknown,
  services: Services,
  place: Place,
  style?: FenceStyle,
): Awaitable<Effect> {
  const { prompts, toolbox } = services;
  const refuse = (reason: string): Effect => ({
    state,
    prompt: prompts.refusal(state, reason),
    toolOutput: reason,
  });
  if (!state.strategy.use_tools) return refuse("Tools are off in the current strategy.");
  const call = checkCall(toolbox.all(state.options), name, input);
  if (call.kind === "refused") return refuse(call.reason);
  const { cost } = call.tool;
  if (!canPay(state, cost)) return refuse(tooDear(state, name, cost));
  return andThen(
    call.tool.run(call.input, toolContext(state, services, place)),
    ({ output, refused, notebook }) => {
      if (refused) return refuse(output);
      const next = advanced(notebook ? { ...state, notebook } : state, state.steps, state.spent + cost);
      const prompt = style
        ? prompts.fence(next, fenceResult(style, output), cost)
        : prompts.tool(next, output);
      return { state: next, prompt, toolOutput: output };
    },
  );
}

function toolContext(
  state: State,
  { sandbox, library }: Services,
  { outside, number, needed }: Place,
): ToolContext {
  const { toolSeed: seed, task, options } = state;
  return {
    sandbox,
    caller: sandbox.caller,
    live: outside.live,
    notebook: state.notebook,
    library,
    seed,
    facts: task.facts ?? [],
    hidden: task.hidden,
    documents: options.documents,
    // A record takes each key once in a step.
    outside: number === 0 ? outside : { embed: (key, read) => outside.embed(`${key}/${number}`, read) },
    askCaller(tool: string, input: Json) {
      const key = `caller/${number}`;
      return outside.embed(key, () => {
        needed.push({ key, tool, input });
        return "";
      });
    },
  };
}

/** A reply with no answer uses a step and no submission, unless it was the only turn. */
function unanswered(state: State, verdict: Verdict, services: Services): Effect {
  if (state.options.interface === "single_turn") return submitted(state, "", verdict, 0, services);
  return { state, prompt: services.prompts.refusal(state, verdict.reason), verdict };
}

async function submit(
  state: State,
  answer: string,
  typed: boolean,
  services: Services,
  outside: Outside,
): Promise<Effect> {
  const cost = state.attempts.length > 0 ? retryCost(state) : 0;
  if (!canPay(state, cost))
    return { state, prompt: `${tooDear(state, "A retry", cost)} You can still give up.` };
  const verdict = await grade(state.task.grader, answer, gradeContext(state, typed, services, outside));
  if (verdict.kind === "no_answer") return unanswered(state, verdict, services);
  return submitted(state, verdict.candidate ?? answer, verdict, cost, services);
}

function gradeContext(state: State, typed: boolean, services: Services, outside: Outside): GradeContext {
  const { question, expected, choices, hidden, row = { question } } = state.task;
  const { answer_format: format, partial_credit: partialCredit } = state.options;
  const { sandbox } = services;
  const family = services.families.of(state.options);
  const check =
    family?.check && ((answer: string) => family.check?.(answer, { question, expected, hidden }, sandbox));
  return { sandbox, outside, row, expected, choices, format, typed, partialCredit, check };
}

function submitted(state: State, answer: string, verdict: Verdict, cost: number, services: Services): Effect {
  const { score } = verdict;
  const attempts = [...state.attempts, { answer: detached(shortened(answer, KEPT_ANSWER_CHARS)), score }];
  const next = { ...state, spent: state.spent + cost, best: Math.max(state.best, score), attempts };
  const ended =
    score >= SOLVED_SCORE ||
    attempts.length >= state.options.max_submissions ||
    !canPay(next, retryCost(next));
  const lastStep = state.steps + 1 >= state.options.max_steps;
  const prompt = services.prompts.verdict(next, verdict, ended || lastStep);
  return { state: next, prompt, ended, verdict, submitted: true };
}
