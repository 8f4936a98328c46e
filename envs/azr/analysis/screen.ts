import { parseLiteral, sameLiteral } from "../../sandbox/literals/literal.js";
import type { Sandbox } from "../../sandbox/sandbox.js";
import { PROMPT_CHARS } from "../schemas.js";
import { type Draft, inputsOf, outputsOf, type Task } from "../task.js";
import { type Refused, refuse, type Valid, type Validator } from "../validator.js";
import type { Analyst } from "./analyst.js";
import { leakIn } from "./leaks.js";

/** Spares most programs the analysis of their sets. */
const MAY_MAKE_SET = /[{]|set|keys|items|eval/;

/** The validator's rules, and those that need a program to be analysed. Tasks come out without unused code. */
export class Screen {
  constructor(
    private readonly validator: Validator,
    private readonly analyst: Analyst,
    private readonly sandbox: Sandbox,
  ) {}

  /** A program on its own, for a proposer to write inputs for. */
  async program(source: string): Promise<{ kind: "program"; stripped: string } | Refused> {
    const checked = await this.validator.program(source);
    if (checked.kind === "refused") return checked;
    const pruned = await this.analyst.ask("pruned", checked.stripped, []);
    return pruned.kind === "refused" ? pruned : { kind: "program", stripped: pruned.value };
  }

  /** A caller's task whose program cannot be pruned stays whole, since no policy wrote it. */
  async task(draft: Draft): Promise<Valid | Refused> {
    const checked = await this.validator.task(draft);
    if (checked.kind === "refused") return checked;
    const pruned = await this.#pruned(checked.task);
    const valid = pruned.kind === "valid" ? pruned : checked;
    return (await this.#orderFault(valid.task)) ?? valid;
  }

  /** A policy's task. `hash` is the one under which a buffer would hold the draft. */
  async proposal(draft: Draft, maxChars: number): Promise<(Valid & { hash: string }) | Refused> {
    const checked = await this.validator.proposal(draft, maxChars);
    if (checked.kind === "refused") return checked;
    const pruned = await this.#pruned(checked.task);
    if (pruned.kind === "refused") return pruned;
    const { task } = pruned;
    const fault =
      this.validator.overLimit(task, maxChars) ??
      (task.mode === "induction" ? leakIn(task) : undefined) ??
      (await this.#orderFault(task));
    if (fault) return fault;
    if (task.mode === "abduction" && (await this.searches(task.program, task.input))) {
      return refuse("forbidden_input", "the input must state its values, as a solver's answer must");
    }
    return { ...checked, task };
  }

  /** A buffer's task, which its commit has only run. */
  stored(task: Task): Promise<Valid | Refused> {
    return this.proposal(task, PROMPT_CHARS.ceiling);
  }

  /** Whether an abduction answer has Python look for the arguments. */
  async searches(program: string, input: string): Promise<boolean> {
    if (input === "" || parseLiteral(`[${input}]`)) return false;
    const found = await this.analyst.ask("searches", program, input);
    return found.kind === "refused" || found.value;
  }

  /** The pruned program is run too, and has to give the same outputs. */
  async #pruned(task: Task): Promise<Valid | Refused> {
    const pruned = await this.analyst.ask("pruned", task.program, inputsOf(task));
    if (pruned.kind === "refused") return pruned;
    if (pruned.value === task.program) return { kind: "valid", task };
    const checked = await this.validator.task({ ...task, program: pruned.value });
    if (checked.kind === "valid") return checked;
    return refuse("hidden_use", "the output depends on code that nothing in the program names or reads");
  }

  async #orderFault(task: Task): Promise<Refused | undefined> {
    if (!MAY_MAKE_SET.test(task.program + inputsOf(task).join())) return undefined;
    const found = await this.analyst.ask("reordering", task.program, inputsOf(task));
    if (found.kind === "refused") return found;
    if (!found.value) return undefined;
    const outputs = outputsOf(task) as readonly string[];
    for (const backwards of ["True", "False"]) {
      const program = found.value.program.replace("BACKWARDS_OR_ROTATED", backwards);
      for (const [i, input] of found.value.inputs.entries()) {
        const outcome = await this.sandbox.call({ program, input, pure: true });
        if (outcome.kind !== "value" || !sameLiteral(outcome.literal, outputs[i] as string)) {
          return refuse("nondeterministic", "the result depends on the order of a set; sort the set first");
        }
      }
    }
    return undefined;
  }
}
