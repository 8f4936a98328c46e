import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { Environment } from "../../../envs/core/environment.js";
import { messageOf } from "../../../envs/core/errors.js";
import { ToolRegistry } from "../../../envs/tools/registry.js";
import { checkShape, type Loaded } from "../javascript.js";
import { type AboutEnvironment, pythonEnvironment } from "./environment.js";
import { type AboutFamily, pythonFamily } from "./family.js";
import type { Runner, Source } from "./pool.js";
import { type AboutTool, pythonTool } from "./tool.js";

/** What a host says that it has loaded. */
export interface Description {
  readonly environments: readonly AboutEnvironment[];
  readonly families: readonly AboutFamily[];
  readonly tools: readonly AboutTool[];
  /** Of the user's code. */
  readonly digest: string;
}

/** The second ending is that of the objects which Python's `launch` packs. */
export function isPython(path: string): boolean {
  return /\.(py|zerogym-objects)$/i.test(path);
}

/** Files are read once, so that a host that starts later runs the same code. */
export function readSources(paths: readonly string[]): Promise<Source[]> {
  return Promise.all(
    paths.map(async (path) => {
      try {
        return { path: resolve(path), content: await readFile(path, "base64") };
      } catch (error) {
        throw new Error(`cannot load ${path}: ${messageOf(error)}`);
      }
    }),
  );
}

export function loadedFrom({ environments, families, tools }: Description, runner: Runner): Loaded {
  // The tool of an environment or a family stands in its file too. It is selfevo's as well only where it can be.
  const builtIn = new ToolRegistry().names;
  const owned = [...environments, ...families].flatMap((owner) => owner.tools ?? []);
  const standsAlone = ({ name }: AboutTool): boolean =>
    !owned.some((tool) => tool.name === name && (tool.subject || builtIn.includes(name)));
  return {
    environments: environments.map((about) => checkShape(pythonEnvironment(about, runner) as Environment)),
    families: families.map((about) => pythonFamily(about, runner)),
    tools: tools.filter(standsAlone).map((about) => pythonTool(about, runner)),
  };
}
