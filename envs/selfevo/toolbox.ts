import { callerTool } from "../tools/caller-tools.js";
import type { RegisteredTool, ToolRegistry } from "../tools/registry.js";
import { DEFAULT_TOOLS } from "./defaults.js";
import type { Options } from "./schemas.js";
import type { FamilySource } from "./sources/generated.js";
import { invalid } from "./sources/task.js";
import type { ResolvedOptions, State } from "./state.js";

/** Finds an episode's tools: its family's own, then the server's, then the caller's. */
export class Toolbox {
  readonly #registry: ToolRegistry;
  readonly #families: FamilySource;

  constructor(registry: ToolRegistry, families: FamilySource) {
    this.#registry = registry;
    this.#families = families;
  }

  /** The option `tools` as a specification holds it. */
  resolve({ interface: mode, tools }: Options): ResolvedOptions["tools"] {
    if (mode === "single_turn") return [];
    if (!tools) return DEFAULT_TOOLS;
    const served = this.#registry.names.filter((name) => tools.includes(name));
    return [...served, ...tools.filter((tool) => typeof tool !== "string")];
  }

  /** Throws when two of an episode's tools have one name, or a caller's tool cannot be read. */
  check(options: ResolvedOptions): void {
    const names = this.all(options).map(({ name }) => name);
    const twice = names.find((name, place) => names.indexOf(name) < place);
    if (twice) throw invalid(`two tools are named ${twice}; rename yours, or leave the other out of tools`);
  }

  all(options: ResolvedOptions): RegisteredTool[] {
    const listed = options.tools.map((tool) =>
      typeof tool === "string" ? this.#registry.named(tool) : callerTool(tool),
    );
    const own = this.#families.of(options)?.tools;
    return own ? [...own, ...listed] : listed;
  }

  /** Those that the current strategy allows. */
  offered({ options, strategy }: State): RegisteredTool[] {
    return strategy.use_tools ? this.all(options) : [];
  }
}
