import { readFileSync } from "node:fs";
import { GymError } from "../../core/errors.js";
import type { Json } from "../../core/json.js";
import { packagePath } from "../../core/package-root.js";
import { parseLiteral, toLiteral } from "../../sandbox/literals/literal.js";
import type { Sandbox } from "../../sandbox/sandbox.js";
import { SharedResults } from "../shared-results.js";
import { type Refused, refuse } from "../validator.js";

/** Digests of a program's text, and its inputs with every argument by position. */
type Form = {
  readonly exact: string;
  /** Without its constants. */
  readonly outline: string;
  /** Without one of its statements. */
  readonly near: readonly string[];
  readonly inputs: readonly string[];
};

/** With digests of what the program gives on probe inputs, and of the code that decides it. */
export type Conduct = Form & { readonly outputs: readonly string[]; readonly cores: readonly string[] };

type Programs = readonly (readonly [program: string, inputs: readonly string[]])[];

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
  conducts: ["scopes", "unused", "canonical", "samples", "tracing", "core", "conduct"],
  probed: ["scopes", "probe"],
  reordering: ["scopes", "set_order"],
  searches: ["scopes", "searching"],
};

/** Compiling the modules takes longer than most jobs, so it is done once. */
const COMPILER = `import binascii, marshal
def f(source):
    return binascii.b2a_base64(marshal.dumps(compile(source, "", "exec", optimize=2)), newline=False).decode()`;

const LOADER = `import binascii, json, marshal, sys, types
def f(modules, job, arguments):
    sys.modules["analysis"] = types.ModuleType("analysis")
    for name, code in modules:
        module = sys.modules["analysis." + name] = types.ModuleType("analysis." + name)
        module.__package__ = "analysis"
        exec(marshal.loads(binascii.a2b_base64(code)), vars(module))
    return json.dumps(getattr(module, job)(*json.loads(arguments)))`;

const CACHE_CHARACTERS = 16 << 20;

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
        const modules = await Promise.all(
          MODULES[job].map(async (name) => [name, await this.#compiled(name)]),
        );
        const input = [modules, job, text].map((part) => toLiteral(part as Json)).join(", ");
        const outcome = await this.sandbox.call({ program: LOADER, input });
        if (outcome.kind !== "value") {
          return refuse(outcome.kind, `the program could not be analysed: ${outcome.message}`);
        }
        return { kind: "found", value: JSON.parse(textOf(outcome.literal)) };
      },
      this.sandbox.caller,
    );
    return found as Found<ReturnType<Jobs[Job]>>;
  }

  async #compiled(module: string): Promise<unknown> {
    const compile = async (): Promise<Found<string>> => {
      const source = readFileSync(packagePath(`envs/azr/analysis/python/${module}.py`), "utf8");
      const outcome = await this.sandbox.call({ program: COMPILER, input: toLiteral(source) });
      if (outcome.kind === "value") return { kind: "found", value: textOf(outcome.literal) };
      throw new GymError(
        "INTERNAL",
        `the sandbox's limits leave no room to analyse programs: ${outcome.message}`,
      );
    };
    return ((await this.results.get(module, compile, this.sandbox.caller)) as { value: unknown }).value;
  }
}

function textOf(literal: string): string {
  return (parseLiteral(literal) as { value: string }).value;
}
