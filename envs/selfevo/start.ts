import type { Observation, Start } from "../core/environment.js";
import { canonicalJson } from "../core/json.js";
import { definitionOf } from "../tools/registry.js";
import type { Manifest, Strategy } from "./manifest.js";
import { DEFAULT_WEIGHTS } from "./play/reward.js";
import type { Services } from "./play/services.js";
import { DEFAULT_MAX_STEPS, type Options } from "./schemas.js";
import { type Chosen, invalid } from "./sources/task.js";
import type { ResolvedOptions, State } from "./state.js";

const PLAIN_STRATEGY: Strategy = { prompt_style: "direct", reasoning_depth: 1, use_tools: true };

/** These are in a specification only when the caller or the version gives them a value. */
const OPTIONAL = [
  "split",
  "test_share",
  "answer_format",
  "thinking",
  "template",
  "system",
  "thinking_cost",
  "partial_credit",
] as const;

/** What a reset has settled besides the task. */
export type Setting = {
  readonly tools: ResolvedOptions["tools"];
  readonly toolSeed: number;
  readonly documentsDigest?: string;
};

export function checkWeightsApply({ reward, reward_weights }: Options): void {
  if (reward === "shaped" || !reward_weights) return;
  if (canonicalJson(reward_weights) === canonicalJson(DEFAULT_WEIGHTS)) return;
  throw invalid('reward_weights apply only to the shaped reward; set reward to "shaped"');
}

/** The first state and observation of an episode. */
export function start(
  services: Services,
  chosen: Chosen,
  given: Options,
  setting: Setting,
): Start<State, Options> {
  const { task, taskSetDigest } = chosen;
  const { toolSeed, documentsDigest } = setting;
  const options = resolve(services.manifest, chosen, given, setting);
  services.toolbox.check(options);
  const strategy = (options.strategy as Strategy | undefined) ?? PLAIN_STRATEGY;
  const state: State = { task, options, toolSeed, strategy, steps: 0, spent: 0, best: 0, attempts: [] };
  const digests: Record<string, string> = {};
  if (taskSetDigest) digests.task_set = taskSetDigest;
  if (documentsDigest) digests.documents = documentsDigest;
  return { state, observation: firstObservation(services, state), options, digests };
}

function resolve(manifest: Manifest, chosen: Chosen, given: Options, setting: Setting): ResolvedOptions {
  const defaults: Partial<Options> & Manifest["defaults"] =
    given.reward === "outcome" ? { ...manifest.defaults, ...manifest.outcomeDefaults } : manifest.defaults;
  const once = chosen.single_submission || chosen.task.choices || given.interface === "single_turn";
  const options: ResolvedOptions = {
    difficulty: chosen.difficulty,
    interface: given.interface,
    budget: given.budget ?? chosen.budget ?? manifest.budgets[chosen.difficulty],
    max_steps: given.max_steps ?? chosen.max_steps ?? DEFAULT_MAX_STEPS,
    max_submissions: once ? 1 : (given.max_submissions ?? defaults.max_submissions),
    tools: setting.tools,
    documents: setting.documentsDigest !== undefined,
    reward: given.reward,
    reward_weights: given.reward_weights ?? DEFAULT_WEIGHTS,
  };
  for (const name of OPTIONAL) {
    const value = given[name] ?? defaults[name];
    if (value !== undefined) (options as Record<string, unknown>)[name] = value;
  }
  if (given.strategy) options.strategy = withChange(defaults.strategy ?? PLAIN_STRATEGY, given.strategy);
  else if (defaults.strategy) options.strategy = defaults.strategy;
  return Object.assign(options, chosen.source);
}

export function withChange(strategy: Strategy, change: Partial<Strategy>): Strategy {
  return {
    prompt_style: change.prompt_style ?? strategy.prompt_style,
    reasoning_depth: change.reasoning_depth ?? strategy.reasoning_depth,
    use_tools: change.use_tools ?? strategy.use_tools,
  };
}

function firstObservation({ manifest, prompts, toolbox }: Services, state: State): Observation {
  const { task, options } = state;
  const prompt = prompts.task(state);
  const observation: { -readonly [Name in keyof Observation]: Observation[Name] } = {
    prompt,
    question: task.question,
    budget_remaining: options.budget,
  };
  if (manifest.alwaysMessages || options.system || task.messages) {
    const system = options.system ? [{ role: "system", content: options.system }] : [];
    observation.messages = [...system, ...(task.messages ?? []), { role: "user", content: prompt }];
  }
  if (options.interface === "native_tools") observation.tools = toolbox.offered(state).map(definitionOf);
  return observation;
}
