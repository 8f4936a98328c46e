import { digest } from "../../core/digest.js";
import { GymError } from "../../core/errors.js";
import type { Random } from "../../core/random.js";
import { sameLiteral } from "../../sandbox/literals/literal.js";
import type { Sandbox } from "../../sandbox/sandbox.js";
import { drawInput, INPUT_KINDS } from "../generator/inputs.js";
import { NUMBER_STAGES } from "../generator/number-stages.js";
import { RECURSIVE_STAGES } from "../generator/recursive-stages.js";
import type { Kind, Stage, Written } from "../generator/stage.js";
import { TABLE_STAGES } from "../generator/table-stages.js";
import { TEXT_STAGES } from "../generator/text-stages.js";
import { WORD_STAGES } from "../generator/word-stages.js";
import { PROPOSED_INPUTS } from "../prompts.js";
import type { Split } from "../schemas.js";
import type { Mode, Task } from "../task.js";
import { NUMBER_STEPS, WORD_STEPS } from "./list-steps.js";
import { settledInputs } from "./settle.js";
import { SINGLE_NUMBER_STEPS, TABLE_STEPS } from "./table-steps.js";
import { TEXT_STEPS } from "./text-steps.js";
import { indented, runTrial, stringsOf } from "./trial.js";

/** Seeds draw from this list by position. A step must end whatever its constants, since rivals are run. */
export const STAGES: readonly Stage[] = [
  ...TEXT_STAGES,
  ...WORD_STAGES,
  ...NUMBER_STAGES,
  ...TABLE_STAGES,
  ...RECURSIVE_STAGES,
  ...TEXT_STEPS,
  ...WORD_STEPS,
  ...NUMBER_STEPS,
  ...TABLE_STEPS,
  ...SINGLE_NUMBER_STEPS,
];

const SHOWN = PROPOSED_INPUTS / 2;
/** Inputs that are drawn for a task. The hidden pairs are chosen among those that are not shown. */
const DRAWN_INPUTS = { one: 3, pairs: 16 };
/** Steps that are tried at one place, before the step that leads there is taken back. */
const TRIES = 8;
const STARTS = 200;

const VARIABLES: Readonly<Record<Kind, readonly string[]>> = {
  text: ["text", "line", "label", "phrase", "code"],
  words: ["words", "parts", "names", "tokens", "pieces"],
  numbers: ["numbers", "values", "items", "scores", "series"],
  table: ["table", "counts", "tally", "ledger", "lookup"],
  number: ["amount", "value", "score", "level", "weight"],
};

const NOUNS: Readonly<Record<Kind, string>> = {
  text: "a string",
  words: "a list of strings",
  numbers: "a list of whole numbers",
  table: "a dict from strings to whole numbers",
  number: "a whole number",
};

/**
 * A track is the values so far, one for each input. The first is the program's own, and each other leaves out
 * one step. A step is fit when, on the visible inputs, it keeps all tracks apart and gives telling values.
 */
const TRIAL = `
def trial(tracks, inputs, visible, same_kind):
    grown = [[step(value) for value in track] for track in tracks] + tracks[:same_kind]
    own = [repr(value) for value in grown[0]]
    if any(track[:visible] == grown[0][:visible] for track in grown[1:]):
        return None
    if any(value in ('', [], {}, 0, 1) or repr(value) in repr(given) for value, given in zip(grown[0][:visible], inputs)):
        return None
    if len(set(own)) < len(own) * 0.8 or max(len(text) for text in own) > 2 * len(repr(inputs[0])) + 60:
        return None
    return grown`;

/** It reads `x` and assigns `y`. */
type Step = Readonly<{ stage: Stage; x: string; y: string; written: Written; tracks: string }>;

/** How many steps a program has. An induction solver does not see them, so it gets fewer. */
function stepsAt(level: number, mode: Mode): number {
  return 1 + Math.floor(level / (mode === "induction" ? 4 : 2));
}

/** Grows a program step by step, running each step, so that every one of them bears on the output. */
export async function growTask(
  sandbox: Sandbox,
  random: Random,
  mode: Mode,
  level: number,
  split: Split,
): Promise<Task> {
  for (let start = 0; start < STARTS; start++) {
    const kind = random.pick(INPUT_KINDS);
    const drawn = new Set<string>();
    while (drawn.size < DRAWN_INPUTS[mode === "induction" ? "pairs" : "one"]) {
      drawn.add(drawInput(random, kind, 3 + Math.ceil(level / 4)));
    }
    const inputs = [...drawn];
    const visible = mode === "induction" ? SHOWN : 1;
    const steps = await growSteps(sandbox, random, { kind, inputs, visible, split }, stepsAt(level, mode));
    const task = steps && (await taskOf(sandbox, mode, steps, inputs));
    if (task) return task;
  }
  throw new GymError("INTERNAL", "the program generator found no task for this seed; use another seed");
}

type Ground = { kind: Kind; inputs: readonly string[]; visible: number; split: Split };

export async function growSteps(
  sandbox: Sandbox,
  random: Random,
  { kind, inputs, visible, split }: Ground,
  count: number,
): Promise<Step[] | undefined> {
  const steps: Step[] = [];
  const small = (): string => String(random.int(2, 5));

  async function nextStep(): Promise<Step | undefined> {
    const recipe = steps.map((step) => step.stage);
    const from = recipe.at(-1)?.to ?? kind;
    const isLast = steps.length === count - 1;
    const fitting = STAGES.filter((stage) => stage.from === from && !recipe.includes(stage)).filter(
      (stage) => !isLast || splitOf([...recipe, stage]) === split,
    );
    for (const stage of random.sample(fitting, TRIES)) {
      const [x, y] = [variable(from, steps.length), isLast ? "result" : variable(stage.to, steps.length + 1)];
      const written = stage.write({ x, y, random, small });
      const step = `def step(${x}):\n${indented([...written.code, `return ${y}`])}`;
      const program = [...(written.helper ?? []), step, TRIAL].join("\n");
      const before = steps.at(-1)?.tracks ?? `[[${inputs}]]`;
      const given = `${before}, [${inputs}], ${visible}, ${Number(stage.to === from)}`;
      const tracks = await runTrial(sandbox, program, given);
      if (tracks !== "None") return { stage, x, y, written, tracks };
    }
    return undefined;
  }

  for (let setbacks = 0; steps.length < count; ) {
    const step = await nextStep();
    if (step) steps.push(step);
    else if (++setbacks >= count) return undefined;
    else steps.splice(-setbacks);
  }
  return steps;
}

/**
 * A recipe is a sequence of stages, whatever their constants. Its digest puts it in one split, a quarter of
 * them in `test`, so no test program is a training program with other numbers.
 */
function splitOf(recipe: readonly Stage[]): Split {
  return digest(recipe.map((stage) => stage.name)) < "4" ? "test" : "train";
}

/** Names repeat only after five steps, and never in two steps that follow each other. */
function variable(kind: Kind, place: number): string {
  return VARIABLES[kind][place % VARIABLES[kind].length] as string;
}

async function taskOf(
  sandbox: Sandbox,
  mode: Mode,
  steps: readonly Step[],
  drawn: readonly string[],
): Promise<Task | undefined> {
  const [from, to] = [(steps[0] as Step).stage.from, (steps.at(-1) as Step).stage.to];
  const body = [...steps.flatMap((step) => step.written.code), "return result"];
  const helpers = steps.flatMap((step) => step.written.helper?.join("\n") ?? []);
  const program = [...helpers, `def f(${variable(from, 0)}):\n${indented(body)}`].join("\n\n");
  const outputsOf = async (inputs: readonly string[]): Promise<string[]> => {
    const trial = `${program}\ndef trial(values):\n    return [repr(f(value)) for value in values]`;
    return stringsOf(await runTrial(sandbox, trial, `[${inputs}]`));
  };
  if (mode !== "induction") {
    const input = drawn[0] as string;
    const output = (await outputsOf([input]))[0] as string;
    // A solver would learn to send the output back as the input.
    const again = mode === "abduction" && (await sandbox.call({ program, input: output, pure: true }));
    const isFixed = again && again.kind === "value" && sameLiteral(again.literal, output);
    return isFixed ? undefined : { mode, program, input, output };
  }
  const shown = drawn.slice(0, SHOWN);
  const settled = await settledInputs(sandbox, program, shown, drawn.slice(SHOWN));
  if (settled.length < SHOWN) return undefined;
  const inputs = [...shown, ...settled.slice(0, SHOWN)];
  const count = steps.length === 1 ? "one step" : `${steps.length} steps`;
  const message = `f turns ${NOUNS[from]} into ${NOUNS[to]}, in ${count}.`;
  return { mode, program, inputs, outputs: await outputsOf(inputs), message };
}
