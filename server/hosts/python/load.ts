import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Environment } from "../../../envs/core/environment.js";
import { messageOf } from "../../../envs/core/errors.js";
import type { TaskSets } from "../../../envs/tasks/task-set.js";
import { ToolRegistry } from "../../../envs/tools/registry.js";
import { checkShape, type Loaded } from "../javascript.js";
import { type AboutEnvironment, pythonEnvironment } from "./environment.js";
import { type AboutFamily, pythonFamily } from "./family.js";
import type { Runner, Source } from "./pool.js";
import { withTaskRows } from "./task-rows.js";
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
const PYTHON_FILE = /\.(py|zerogym-objects)$/i;
const MODULE_NAME = /^(?!.*\.[cm]?[jt]s$)[\p{L}_][\p{L}\d_.]*(:[\p{L}\d_.]+)?$/u;

export function isPython(path: string): boolean {
  return PYTHON_FILE.test(path) || isPackage(path) || MODULE_NAME.test(path);
}

function isPackage(path: string): boolean {
  return existsSync(join(path, "__init__.py"));
}

/** Files are read once, so that a host that starts later runs the same code. */
export function readSources(paths: readonly string[]): Promise<Source[]> {
  return Promise.all(
    paths.map(async (path) => {
      if (isPackage(path)) return { path: resolve(path) };
      if (!PYTHON_FILE.test(path)) return { path };
      try {
        return { path: resolve(path), content: await readFile(path, "base64") };
      } catch (error) {
        throw new Error(`cannot load ${path}: ${messageOf(error)}`);
      }
    }),
  );
}

export function loadedFrom(
  { environments, families, tools }: Description,
  runner: Runner,
  taskSets = async (): Promise<TaskSets> => new Map(),
): Loaded {
  // The tool of an environment or a family stands in its file too. It is selfevo's as well only where it can be.
  const builtIn = new ToolRegistry().names;
  const owned = [...environments, ...families].flatMap((owner) => owner.tools ?? []);
  const standsAlone = ({ name }: AboutTool): boolean =>
    !owned.some((tool) => tool.name === name && (tool.subject || builtIn.includes(name)));
  return {
    environments: environments.map((about) =>
      withTaskRows(checkShape(pythonEnvironment(about, runner) as Environment), taskSets),
    ),
    families: families.map((about) => pythonFamily(about, runner)),
    tools: tools.filter(standsAlone).map((about) => pythonTool(about, runner)),
  };
}
