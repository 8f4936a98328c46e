import { digest } from "../core/digest.js";
import type { Observation } from "../core/environment.js";
import { sameLiteral } from "../sandbox/literals/literal.js";
import type { CallOutcome, Failure, Inspection, Sandbox } from "../sandbox/sandbox.js";
import { stripComments } from "./arguments.js";
import { solverObservation } from "./prompts.js";
import { SharedResults } from "./shared-results.js";
import { charactersOf, type Draft, type InductionTask, inputsOf, outputsOf, type Task } from "./task.js";

/** Why a task is refused. These names are stable. */
export type Reason =
  | Failure["kind"]
  | "malformed"
  | "too_long"
  | "nondeterministic"
  | "output_mismatch"
  | "no_parameter"
  | "returns_none"
  | "input_count"
  | "repeated_input"
  | "constant_output"
  | "message_has_program"
  | "message_has_pairs"
  | "hidden_use";

export type Refused = { readonly kind: "refused"; readonly reason: Reason; readonly message: string };
export type Valid = { readonly kind: "valid"; readonly task: Task };

/** `hash` is the same however the inputs are spelled, and `shape` whatever the names and constants. */
export type ValidProposal = Valid & { readonly hash: string; readonly shape: string };

type Program = Extract<Inspection, { kind: "program" }>;
type Run = Extract<CallOutcome, { kind: "value" }> | Refused;

export function refuse(reason: Reason, message: string): Refused {
  return { kind: "refused", reason, message };
}

const CACHE_CHARACTERS = 16 << 20;
/** Comments may make a draft this many times longer than its task is allowed to be. */
const PROPOSAL_SLACK = 8;
const ECHO_ARGUMENTS = "def f(*args, **named):\n    return args, sorted(named.items())";
const validators = new WeakMap<Sandbox, Validator>();

/** Decides whether tasks are valid, by running them. */
export class Validator {
  readonly #sandbox: Sandbox;
  readonly #programs: SharedResults<Program | Refused>;
  readonly #runs: SharedResults<Run>;

  /** One for each sandbox, so that a commit does not run again what a proposal just ran. */
  static of(sandbox: Sandbox): Validator {
    const validator = validators.get(sandbox) ?? new Validator(sandbox);
    validators.set(sandbox, validator);
    return validator;
  }

  private constructor(sandbox: Sandbox, sharer?: Validator) {
    this.#sandbox = sandbox;
    this.#programs = sharer ? sharer.#programs : new SharedResults(CACHE_CHARACTERS);
    this.#runs = sharer ? sharer.#runs : new SharedResults(CACHE_CHARACTERS);
  }

  /** One that shares its results with this, and runs code in a caller's view of the sandbox. */
  on(sandbox: Sandbox): Validator {
    return new Validator(sandbox, this);
  }

  /** What a solver sees of a task on this server. */
  observe(task: Task): Observation {
    return solverObservation(task, this.#sandbox.info.allowedImports);
  }

  /** Refuses a task when its solver's prompt, or the task with its hidden parts, is longer than `maxChars`. */
  overLimit(task: Task, maxChars: number): Refused | undefined {
    const length = Math.max(this.observe(task).prompt.length, charactersOf(task));
    return length > maxChars ? tooLong(length, maxChars) : undefined;
  }

  /** Checks that a program parses and defines `f`, and strips it. */
  program(source: string): Program | Refused | Promise<Program | Refused> {
    return this.#programs.get(
      source,
      async () => {
        const inspection = await this.#sandbox.inspect(source);
        if (inspection.kind !== "program") return refuse(inspection.kind, inspection.message);
        return inspection.parameters === null
          ? refuse("no_entry", "the program does not define a function f")
          : inspection;
      },
      this.#sandbox.caller,
    );
  }

  /** Applies the rules that every task must meet, but for the length of its prompt: see `overLimit`. */
  async task(draft: Draft, guardInput = false): Promise<Valid | Refused> {
    const inspected = await this.program(draft.program);
    if (inspected.kind === "refused") return inspected;
    const program = inspected.stripped;
    const inputs = inputsOf(draft).map(stripComments);
    const outputs: string[] = [];
    // One at a time, so that a program that never ends costs one time limit.
    for (const input of inputs) {
      const run = await this.#run(program, input, guardInput);
      if (run.kind === "refused") {
        return inputs.length > 1 ? refuse(run.reason, `input ${outputs.length + 1}: ${run.message}`) : run;
      }
      outputs.push(run.literal);
    }
    const claims = outputsOf(draft);
    if (claims && !outputs.every((output, i) => sameLiteral(output, claims[i] ?? ""))) {
      return refuse("output_mismatch", "the program gives another output; leave it out to have it computed");
    }
    const task: Task =
      draft.mode === "induction"
        ? { mode: draft.mode, program, inputs, outputs, message: draft.message.trim() }
        : { mode: draft.mode, program, input: inputs[0] as string, output: outputs[0] as string };
    return { kind: "valid", task };
  }

  /** Applies the stricter rules for what a policy proposes and a buffer holds. */
  async proposal(draft: Draft, maxChars: number): Promise<ValidProposal | Refused> {
    if (charactersOf(draft) > PROPOSAL_SLACK * maxChars) return tooLong(charactersOf(draft), maxChars);
    const program = await this.program(draft.program);
    if (program.kind === "refused") return program;
    if (program.parameters === 0) return refuse("no_parameter", "f must take at least one parameter");
    const checked = await this.task(draft, true);
    if (checked.kind === "refused") return checked;
    const { task } = checked;
    const excess = this.overLimit(task, maxChars);
    if (excess) return excess;
    if (outputsOf(task)?.includes("None")) return refuse("returns_none", "f must not return None");
    const echoes = await Promise.all(inputsOf(task).map((input) => this.#echo(input)));
    const values = await Promise.all(inputsOf(task).map((input) => this.spelling(input)));
    const fault = task.mode === "induction" && inductionFault(task, values, echoes);
    if (fault) return fault;
    const message = task.mode === "induction" ? task.message : "";
    return { ...checked, hash: digest([task.mode, task.program, values, message]), shape: program.shape };
  }

  /** One spelling for all the ways to write the same arguments. Those that are not data keep their own. */
  async spelling(input: string): Promise<string> {
    const echo = await this.#echo(input);
    return echo.kind === "value" ? echo.literal : input;
  }

  /** Whether an argument list has values without any program. */
  async evaluates(input: string): Promise<boolean> {
    const echo = await this.#echo(input);
    return echo.kind === "value" || echo.reason === "not_plain";
  }

  #run(program: string, input: string, guardInput: boolean): Run | Promise<Run> {
    return this.#runs.get(
      `${guardInput} ${input.length} ${input}${program}`,
      async () => {
        const job = { program, input, guardInput, pure: true };
        const first = await this.#sandbox.call(job);
        if (first.kind !== "value") return refuse(first.kind, first.message);
        const second = await this.#sandbox.call({ ...job, hashSeed: 1 });
        if (second.kind === "value" && sameLiteral(first.literal, second.literal)) return first;
        return refuse(
          "nondeterministic",
          "two runs gave different results; does f rely on the order of a set?",
        );
      },
      this.#sandbox.caller,
    );
  }

  /** Evaluates an argument list apart from its program. */
  #echo(input: string): Run | Promise<Run> {
    return this.#runs.get(
      `echo ${input}`,
      async () => {
        const outcome = await this.#sandbox.call({
          program: ECHO_ARGUMENTS,
          input,
          guardInput: true,
          pure: true,
        });
        return outcome.kind === "value" ? outcome : refuse(outcome.kind, outcome.message);
      },
      this.#sandbox.caller,
    );
  }
}

function tooLong(length: number, maxChars: number): Refused {
  return refuse("too_long", `the task takes ${length} characters, and max_prompt_chars is ${maxChars}`);
}

function inductionFault(
  task: InductionTask,
  values: readonly string[],
  echoes: readonly Run[],
): Refused | undefined {
  // A right solution need not define the names of the program that it never saw.
  const tied = echoes.findIndex((echo) => echo.kind === "refused" && echo.reason !== "not_plain");
  if (tied >= 0) return refuse("forbidden_input", `input ${tied + 1} uses a name that the program defines`);
  const repeat = values.findIndex((value, i) => values.indexOf(value) < i);
  if (repeat >= 0) return refuse("repeated_input", `input ${repeat + 1} repeats an earlier one`);
  if (task.outputs.every((output) => sameLiteral(output, task.outputs[0] as string))) {
    return refuse("constant_output", "every input gives the same output");
  }
  return quotes(task.message, task.program)
    ? refuse("message_has_program", "the message contains the program")
    : undefined;
}

/** A body with fewer letters and digits than this, such as `return x`, could be ordinary prose. */
const TELLING_BODY = 24;

/** Compares letters and digits only, so that other spacing, quotes or brackets do not hide a copy. */
function quotes(message: string, program: string): boolean {
  const letters = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "");
  const body = letters(program.replace(/^(def|import|from) .*$/gm, ""));
  const said = letters(message);
  const withoutImports = letters(program.replace(/^(import|from) .*$/gm, ""));
  return said.includes(withoutImports) || (body.length >= TELLING_BODY && said.includes(body));
}
