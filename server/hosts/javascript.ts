import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import type { Environment } from "../../envs/core/environment.js";
import { messageOf } from "../../envs/core/errors.js";
import { validate } from "../../envs/core/validate.js";
import type { Sandbox } from "../../envs/sandbox/sandbox.js";
import type { AnyFamily } from "../../envs/selfevo/family.js";
import { settleAndGrade as grade } from "../../envs/tasks/settle/settle.js";
import type { RegisteredTool } from "../../envs/tools/registry.js";

const method = z.custom((value) => typeof value === "function", "expected a function");
const schema = z.custom(
  (value) => typeof (value as z.ZodType)?.safeParse === "function",
  "expected a zod schema",
);

const environmentShape = z.looseObject({
  name: z
    .string()
    .regex(/^(?!.*-v\d+$)[a-z][\w-]*$/i, "expected letters, digits, - and _, with no -vN ending"),
  version: z.int().min(0),
  schemas: z.looseObject({ options: schema, action: schema, observation: schema }),
  reset: method,
  step: method,
});

export interface Loaded {
  readonly environments: Environment[];
  readonly families: AnyFamily[];
  readonly tools: RegisteredTool[];
}

/** Imports the operator's own environments, task families and tools. They run in the server, unconfined. */
export async function loadModules(paths: readonly string[], sandbox: Sandbox): Promise<Loaded> {
  const loaded: Loaded = { environments: [], families: [], tools: [] };
  for (const path of paths) {
    try {
      const { default: exported } = await import(pathToFileURL(resolve(path)).href);
      const made: unknown = typeof exported === "function" ? await exported({ z, sandbox, grade }) : exported;
      for (const item of [made].flat()) sort(item, loaded);
    } catch (error) {
      throw new Error(`cannot load ${path}: ${messageOf(error)}`, { cause: error });
    }
  }
  return loaded;
}

function sort(item: unknown, { environments, families, tools }: Loaded): void {
  if (typeof item !== "object" || item === null) {
    throw new Error(
      "its default export must be an environment, a family, a tool, a list, or a function that gives one",
    );
  }
  if ("generate" in item) {
    families.push(item as AnyFamily);
    return;
  }
  if ("run" in item && !("reset" in item)) {
    tools.push(item as RegisteredTool);
    return;
  }
  environments.push(checkShape(item as Environment));
}

export function checkShape(environment: Environment): Environment {
  validate(environmentShape, environment, "INVALID_OPTIONS", "the environment");
  return environment;
}
