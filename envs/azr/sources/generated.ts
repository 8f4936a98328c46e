import { GymError } from "../../core/errors.js";
import type { Random } from "../../core/random.js";
import type { Sandbox } from "../../sandbox/sandbox.js";
import { type Generated, generateProgram } from "../generator/program.js";
import { growTask } from "../levels/grow.js";
import type { Parts } from "../parts.js";
import { PROPOSED_INPUTS } from "../prompts.js";
import { DIFFICULTIES, type Options } from "../schemas.js";
import { MODES, type Mode, type Task, type Triplet } from "../task.js";
import { DRAWS, type Source } from "./source.js";

/** Outputs that a solver could guess without reading the program. */
const GUESSABLE = new Set(["''", "[]", "{}", "0", "1"]);

/** Generated programs are valid by construction, so they are run only for their outputs. */
export function generatedSource({ sandbox, manifest }: Parts, random: Random, options: Options): Source {
  const difficulty = options.difficulty ?? random.stream("difficulty").pick(DIFFICULTIES);
  const level = options.level ?? manifest.levels?.[difficulty];
  const settled = options.level === undefined ? { difficulty } : {};

  /** The first program of the stream whose outputs are telling and depend on the input. */
  async function generate(stream: Random, mode: Mode): Promise<Task> {
    if (level !== undefined) return growTask(sandbox, stream, mode, level, options.split);
    for (let i = 0; i < DRAWS; i++) {
      const generated = generateProgram(stream, difficulty, options.split);
      const task = await (mode === "induction"
        ? withPairs(sandbox, generated)
        : withInput(sandbox, generated, mode));
      if (task) return task;
    }
    throw new GymError("INTERNAL", "the program generator found no task for this seed; use another seed");
  }

  return {
    async task(mode = random.stream("mode").pick(MODES)) {
      return { value: await generate(random.stream("program"), mode), settled };
    },
    async references(mode) {
      const tasks = Array.from({ length: options.references }, (_, i) =>
        generate(random.stream(`reference ${i}`), mode),
      );
      return { value: (await Promise.all(tasks)) as Triplet[], settled };
    },
    async program() {
      return { value: (await generate(random.stream("program"), "induction")).program, settled };
    },
  };
}

async function withInput(
  sandbox: Sandbox,
  generated: Generated,
  mode: Triplet["mode"],
): Promise<Task | undefined> {
  const { program } = generated;
  const inputs = generated.inputs(2);
  const [output, other] = (await run(sandbox, program, inputs)) as [string, string];
  const input = inputs[0] as string;
  return output === other || isDull(input, output) ? undefined : { mode, program, input, output };
}

async function withPairs(sandbox: Sandbox, generated: Generated): Promise<Task | undefined> {
  const { program, hint: message } = generated;
  const inputs = generated.inputs(PROPOSED_INPUTS);
  const outputs = await run(sandbox, program, inputs);
  const telling = new Set(outputs.filter((output, i) => !isDull(inputs[i] as string, output)));
  return telling.size > PROPOSED_INPUTS / 2
    ? { mode: "induction", program, inputs, outputs, message }
    : undefined;
}

function isDull(input: string, output: string): boolean {
  return GUESSABLE.has(output) || input.includes(output);
}

function run(sandbox: Sandbox, program: string, inputs: readonly string[]): Promise<string[]> {
  return Promise.all(
    inputs.map(async (input) => {
      const outcome = await sandbox.call({ program, input, pure: true });
      if (outcome.kind === "value") return outcome.literal;
      throw new GymError(
        "INTERNAL",
        `a generated program failed (${outcome.kind}); are the run limits too low?`,
      );
    }),
  );
}
