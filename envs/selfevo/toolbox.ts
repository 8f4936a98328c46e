import { callerTool } from "../tools/caller-tools.js";
import type { RegisteredTool, ToolRegistry } from "../tools/registry.js";
import { DEFAULT_TOOLS } from "./defaults.js";
import type { AnyFamily } from "./family.js";
import type { Options } from "./schemas.js";
import type { FamilySource } from "./sources/generated.js";
import { invalid } from "./sources/task.js";
import type { ResolvedOptions, State, Task } from "./state.js";

/** The server's tools that a task has when the caller lists none. */
export function playedWith(family: AnyFamily | undefined): string[] {
  return family?.played_with ? [...family.played_with] : DEFAULT_TOOLS;
}

/** Finds an episode's tools: its family's own, then the server's, then the caller's. */
export class Toolbox {
  readonly #registry: ToolRegistry;
  readonly #families: FamilySource;

  constructor(registry: ToolRegistry, families: FamilySource) {
    this.#registry = registry;
    this.#families = families;
    for (const { name, played_with, needs_search } of families.families) {
      const unknown = played_with?.find((tool) => !registry.names.includes(tool));
      if (unknown !== undefined) {
        throw invalid(`family ${name} is played with ${unknown}; name only ${registry.names.join(", ")}`);
      }
      if (needs_search && played_with && !played_with.includes("search_tool")) {
        throw invalid(`family ${name} needs search; add search_tool to its played_with`);
      }
    }
  }

  /** The option `tools` as a specification holds it. */
  resolve({ interface: mode, tools }: Options, task: Task): ResolvedOptions["tools"] {
    if (mode === "single_turn") return [];
    if (!tools) return playedWith(this.#families.of(task));
    const served = this.#registry.names.filter((name) => tools.includes(name));
    return [...served, ...tools.filter((tool) => typeof tool !== "string")];
  }

  /** Throws when two of an episode's tools have one name, a caller's tool cannot be read, or a price is of nothing. */
  check(options: ResolvedOptions): void {
    const names = this.all(options).map(({ name }) => name);
    const twice = names.find((name, place) => names.indexOf(name) < place);
    if (twice) throw invalid(`two tools are named ${twice}; rename yours, or leave the other out of tools`);
    if (!options.prices) return;
    // One table of prices serves a mix of families, so it may name tools that this episode lacks.
    const own = this.#families.families.flatMap(({ tools = [] }) => tools.map(({ name }) => name));
    const known = [...new Set(["retry", ...this.#registry.names, ...names, ...own])];
    const unknown = Object.keys(options.prices).find((name) => !known.includes(name));
    if (unknown === undefined) return;
    throw invalid(
      `prices: nothing is named ${JSON.stringify(unknown.slice(0, 80))} (known: ${known.join(", ")})`,
    );
  }

  all(options: ResolvedOptions): RegisteredTool[] {
    const listed = options.tools.map((tool) =>
      typeof tool === "string" ? this.#registry.named(tool) : callerTool(tool),
    );
    const own = this.#families.of(options)?.tools;
    const tools = own ? [...own, ...listed] : listed;
    if (!options.prices) return tools;
    const prices = new Map(Object.entries(options.prices));
    return tools.map((tool) => ({ ...tool, cost: prices.get(tool.name) ?? tool.cost }));
  }

  /** Those that the current strategy allows. */
  offered({ options, strategy }: State): RegisteredTool[] {
    return strategy.use_tools ? this.all(options) : [];
  }
}
