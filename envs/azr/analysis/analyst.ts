import { readFileSync } from "node:fs";
import type { Json } from "../../core/json.js";
import { packagePath } from "../../core/package-root.js";
import { parseLiteral, toLiteral } from "../../sandbox/literals/literal.js";
import type { Sandbox } from "../../sandbox/sandbox.js";
import { SharedResults } from "../shared-results.js";
import { type Refused, refuse } from "../validator.js";

/** Digests of a program's text, and its inputs with every argument by position. */
export type Form = {
  readonly exact: string;
  /** Without its constants. */
  readonly outline: string;
  /** Without one of its statements. */
  readonly near: readonly string[];
  readonly inputs: readonly string[];
};

/** Digests of what a program gives on probe inputs, and of the code that decides it. */
export type Conduct = { readonly outputs: readonly string[]; readonly cores: readonly string[] };

export type Programs = readonly (readonly [program: string, inputs: readonly string[]])[];

type Jobs = {
  pruned(program: string, inputs: readonly string[]): string;
  forms(tasks: Programs): Form[];
  conducts(tasks: Programs): Conduct[];
  probed(program: string): string;
  reordering(program: string, inputs: readonly string[]): { program: string; inputs: string[] } | null;
  searches(program: string, input: string): boolean;
};

/** The modules of `python/` that each job loads. The last one defines it. */
const MODULES: Readonly<Record<keyof Jobs, readonly string[]>> = {
  pruned: ["scopes", "unused"],
  forms: ["scopes", "unused", "canonical"],
  conducts: ["scopes", "unused", "canonical", "samples", "tracing", "conduct"],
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

/** Studies programs with Python's own parser, in the sandbox. */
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
