import { readFileSync } from "node:fs";
import type { Json } from "../../core/json.js";
import { packagePath } from "../../core/package-root.js";
import { parseLiteral, toLiteral } from "../../sandbox/literals/literal.js";
import type { Sandbox } from "../../sandbox/sandbox.js";
import { SharedResults } from "../shared-results.js";
import { type Refused, refuse } from "../validator.js";

/** A program's digests with and without its constants, and its inputs with every argument by position. */
export type Form = { readonly exact: string; readonly outline: string; readonly inputs: readonly string[] };

type Jobs = {
  pruned(program: string, inputs: readonly string[]): string;
  forms(tasks: readonly (readonly [program: string, inputs: readonly string[]])[]): Form[];
  probed(program: string): string;
  reordering(program: string, inputs: readonly string[]): { program: string; inputs: string[] } | null;
  searches(program: string, input: string): boolean;
};

/** The modules of `python/` that each job loads. The last one defines it. */
const MODULES: Readonly<Record<keyof Jobs, readonly string[]>> = {
  pruned: ["scopes", "unused"],
  forms: ["scopes", "unused", "canonical"],
  probed: ["scopes", "probe"],
  reordering: ["scopes", "set_order"],
  searches: ["scopes", "searching"],
};

const LOADER = `import json, sys, types
def f(modules, job, arguments):
    sys.modules["analysis"] = types.ModuleType("analysis")
    for name, source in modules:
        module = sys.modules["analysis." + name] = types.ModuleType("analysis." + name)
        module.__package__ = "analysis"
        exec(source, vars(module))
    return json.dumps(getattr(module, job)(*json.loads(arguments)))`;

const CACHE_CHARACTERS = 16 << 20;
const sources = new Map<string, string>();

function sourceOf(module: string): string {
  const source =
    sources.get(module) ?? readFileSync(packagePath(`envs/azr/analysis/python/${module}.py`), "utf8");
  sources.set(module, source);
  return source;
}

export type Found<Value> = { readonly kind: "found"; readonly value: Value } | Refused;

/** Reads programs with Python's own parser. A program is data here, and is confined all the same. */
export class Analyst {
  constructor(
    private readonly sandbox: Sandbox,
    private readonly results = new SharedResults<Found<unknown>>(CACHE_CHARACTERS),
  ) {}

  /** One that shares its results with this, and runs code in a caller's view of the sandbox. */
  on(sandbox: Sandbox): Analyst {
    return new Analyst(sandbox, this.results);
  }

  async ask<Job extends keyof Jobs>(
    job: Job,
    ...given: Parameters<Jobs[Job]>
  ): Promise<Found<ReturnType<Jobs[Job]>>> {
    const text = JSON.stringify(given);
    const found = await this.results.get(
      `${job} ${text}`,
      async () => {
        const modules = MODULES[job].map((name) => [name, sourceOf(name)]);
        const input = [modules, job, text].map((part) => toLiteral(part as Json)).join(", ");
        const outcome = await this.sandbox.call({ program: LOADER, input });
        if (outcome.kind !== "value") {
          return refuse(outcome.kind, `the program could not be analysed: ${outcome.message}`);
        }
        return {
          kind: "found",
          value: JSON.parse((parseLiteral(outcome.literal) as { value: string }).value),
        };
      },
      this.sandbox.caller,
    );
    return found as Found<ReturnType<Jobs[Job]>>;
  }
}
