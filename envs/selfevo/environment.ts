import { digest } from "../core/digest.js";
import type { Environment, Outside, Start } from "../core/environment.js";
import { GymError } from "../core/errors.js";
import { canonicalJson, type JsonObject } from "../core/json.js";
import { aboutVersion } from "../core/manifest.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import { type ReadsRows, rowReader } from "../tasks/layouts/reader.js";
import type { TaskSets } from "../tasks/task-set.js";
import { definitionOf, ToolRegistry } from "../tools/registry.js";
import type { Document } from "../tools/search/documents.js";
import { SearchIndex } from "../tools/search/search.js";
import type { Family } from "./family.js";
import { intentOf } from "./intent.js";
import type { Manifest } from "./manifest.js";
import { Prompts } from "./prompts.js";
import { DEFAULT_WEIGHTS } from "./reward.js";
import { type Action, actionSchema, type Options, observationSchema, optionsSchemaOf } from "./schemas.js";
import { FIXED_TASKS } from "./sources/fixed-tasks.js";
import { type Chosen, TaskSources } from "./sources/sources.js";
import { offeredTools, type ResolvedOptions, remaining, type State } from "./state.js";
import { type Services, step } from "./step.js";
import { V1 } from "./v1.js";

export interface SelfEvoParts {
  readonly sandbox: Sandbox;
  readonly taskSets?: TaskSets;
  readonly documents?: readonly Document[];
  /** The user's own families. They are drawn only by name. */
  readonly families?: readonly Family[];
  readonly tools?: ToolRegistry;
}

export function createSelfEvo(
  parts: SelfEvoParts,
  manifest: Manifest = V1,
): Environment<Options, Action, State> & ReadsRows {
  const {
    sandbox,
    taskSets = new Map(),
    documents = [],
    families = [],
    tools: registry = new ToolRegistry(),
  } = parts;
  const sources = new TaskSources(manifest, families, taskSets);
  const services: Services = {
    manifest,
    prompts: new Prompts(manifest, registry),
    tools: registry,
    sandbox,
    library: documents.length > 0 ? new SearchIndex(documents) : undefined,
  };
  const documentsDigest = services.library && digest(documents);

  const embedDocuments = (outside: Outside): Promise<string> =>
    outside.embed("documents", () => {
      if (documentsDigest) return documentsDigest;
      throw new GymError(
        "INVALID_OPTIONS",
        "documents: this server has none; start it with --documents PATH",
      );
    });

  return {
    name: "selfevo",
    ...aboutVersion(manifest),
    ...rowReader("selfevo", manifest.rows),
    schemas: {
      options: optionsSchemaOf(manifest.defaults, registry.names),
      action: actionSchema,
      observation: observationSchema,
    },
    catalog: catalogOf(sources.families, registry),

    reset(random, options, outside) {
      checkWeightsApply(options);
      const tools = toolsOf(options, services);
      const canSearch = tools.includes("search_tool");
      // Drawn first, so that it is the same whether the family is drawn or named.
      const toolSeed = random.int(0, 2 ** 30 - 1);
      const chosen = sources.choose(random, options, canSearch, outside);
      const searchesDocuments = canSearch && (options.documents ?? documentsDigest !== undefined);
      if (!searchesDocuments && !(chosen instanceof Promise))
        return start(services, chosen, options, tools, toolSeed);
      return Promise.resolve(chosen).then(async (task) =>
        start(
          services,
          task,
          options,
          tools,
          toolSeed,
          searchesDocuments ? await embedDocuments(outside) : undefined,
        ),
      );
    },

    step: (state, action, outside) => step(state, intentOf(action, state), services, outside),

    describe: (state) => ({
      question: state.task.question,
      task_type: state.task.taskType,
      strategy: state.strategy,
      budget: state.options.budget,
      budget_remaining: remaining(state),
      tools: offeredTools(state).map((name) => ({ name, cost: registry.named(name).cost })),
      attempts: state.attempts,
    }),
  };
}

function checkWeightsApply({ reward, reward_weights }: Options): void {
  if (reward === "shaped" || !reward_weights) return;
  if (canonicalJson(reward_weights) === canonicalJson(DEFAULT_WEIGHTS)) return;
  throw new GymError(
    "INVALID_OPTIONS",
    'reward_weights apply only to the shaped reward; set reward to "shaped"',
  );
}

function toolsOf({ interface: mode, tools }: Options, services: Services): string[] {
  if (mode === "single_turn") return [];
  return tools
    ? services.tools.names.filter((name) => tools.includes(name))
    : services.manifest.defaults.tools;
}

function start(
  { manifest, prompts, tools: registry }: Services,
  chosen: Chosen,
  given: Options,
  tools: string[],
  toolSeed: number,
  documentsDigest?: string,
): Start<State, Options> {
  const { task, difficulty, taskSetDigest } = chosen;
  const once = chosen.singleSubmission || given.interface === "single_turn";
  const source =
    chosen.family !== undefined
      ? { family: chosen.family }
      : given.task_set !== undefined
        ? { task_set: given.task_set, index: chosen.index }
        : given.task
          ? { task: given.task }
          : { task_id: given.task_id };
  const options: ResolvedOptions = {
    difficulty,
    split: given.split,
    interface: given.interface,
    budget: given.budget ?? manifest.budgets[difficulty],
    max_steps: given.max_steps,
    max_submissions: once ? 1 : given.max_submissions,
    tools,
    documents: documentsDigest !== undefined,
    reward: given.reward,
    reward_weights: given.reward_weights ?? DEFAULT_WEIGHTS,
    ...source,
  };
  const state: State = {
    task,
    options,
    toolSeed,
    strategy: manifest.defaults.strategy,
    steps: 0,
    spent: 0,
    best: 0,
    attempts: [],
  };
  const shown = { prompt: prompts.task(state), question: task.question, budget_remaining: options.budget };
  const observation =
    options.interface === "native_tools"
      ? { ...shown, tools: tools.map((name) => definitionOf(registry.named(name))) }
      : shown;
  const digests: Record<string, string> = {};
  if (taskSetDigest) digests.task_set = taskSetDigest;
  if (documentsDigest) digests.documents = documentsDigest;
  return { state, observation, options, digests };
}

function catalogOf(families: readonly Family[], registry: ToolRegistry): JsonObject {
  return {
    families: families.map(({ name, difficulty, task_type, description, needs_search = false }) => ({
      name,
      difficulty,
      task_type,
      description,
      needs_search,
    })),
    tasks: FIXED_TASKS.map(({ id, difficulty, task_type, question }) => ({
      id,
      difficulty,
      task_type,
      question,
    })),
    tools: registry.names
      .map((name) => registry.named(name))
      .map((tool) => ({ ...definitionOf(tool), cost: tool.cost })),
  };
}
