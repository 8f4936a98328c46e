import type { Observation } from "../core/environment.js";
import { ANSWER_LABEL, fence } from "./completion.js";
import type { Options } from "./schemas.js";
import { type InductionTask, shownCount, type Task, type Triplet } from "./task.js";

/** How many inputs an induction proposal has. */
export const PROPOSED_INPUTS = 10;

export type Reference = Omit<Triplet, "mode">;

const ARGUMENTS = "an argument list as it stands between the brackets of a call, such as 'John', {'age': 20}";
const PURITY = "It may not use the clock, randomness, id, hash, files or the network.";

function format(blocks: string): string {
  return `Reason first if that helps. Then end with your answer in this form:\n<answer>\n${blocks}\n</answer>`;
}

const SOLVER_FORMAT = {
  deduction: format(fence(ANSWER_LABEL.deduction, "THE VALUE")),
  abduction: format(fence(ANSWER_LABEL.abduction, "THE ARGUMENTS")),
  induction: format(fence(ANSWER_LABEL.induction, "THE PROGRAM")),
};

const NO_SEARCH =
  " Write the values out: an answer that searches for them, or calls the program's functions, is wrong.";

/** What a solver sees of a task: the prompt, and the same things as fields. */
export function solverObservation(task: Task, imports: readonly string[]): Observation {
  if (task.mode === "induction") return inductionObservation(task, imports);
  const { mode, program, input, output } = task;
  if (mode === "deduction") {
    const prompt = `Work out what this Python function returns.

${fence("python", program)}

f is called with these arguments:
${fence("input", input)}

Give the result as one Python literal, with quotes around strings. An expression or a call counts as wrong.
${SOLVER_FORMAT.deduction}`;
    return { prompt, role: "solve", mode, program, input };
  }
  const prompt = `Find arguments for which this Python function returns the value below.

${fence("python", program)}

f must return:
${fence("output", output)}

Give ${ARGUMENTS}. Any arguments that give the value are right.${NO_SEARCH}
${SOLVER_FORMAT.abduction}`;
  return { prompt, role: "solve", mode, program, output };
}

function inductionObservation(task: InductionTask, imports: readonly string[]): Observation {
  const modules = ` It may import only: ${imports.join(", ")}.`;
  const { mode, message } = task;
  const pairs = task.inputs
    .slice(0, shownCount(task))
    .map((input, i) => ({ input, output: task.outputs[i] as string }));
  const prompt = [
    "Write a Python function f that turns each argument list below into its output.",
    ...pairs.map((pair) => `${fence("input", pair.input)}\n${fence("output", pair.output)}`),
    ...(message === "" ? [] : [`A hint from the task's author:\n${fence("message", message)}`]),
    `Your program must define f, and is also tested on pairs that are not shown. ${PURITY}${modules}
${SOLVER_FORMAT.induction}`,
  ].join("\n\n");
  return { prompt, role: "solve", mode, pairs, message };
}

const SOLVER_JOB = {
  deduction: "will see your program and input, and must work out the output",
  abduction: "will see your program and its output, and must find an input that gives that output",
};
const AIM = "You earn most when it succeeds only now and then, and nothing when it always or never does.";

const NO_LUCK = "\n- Successes that a guess could explain earn nothing, so leave many answers possible.";
const NO_COPIES =
  "\n- A known task in other words earns nothing, and one that is much like a known task earns little.";

/** Asks for a program and an input. References that would pass `max_prompt_chars` are left out. */
export function tripletRequest(
  mode: Triplet["mode"],
  candidates: readonly Reference[],
  imports: readonly string[],
  { max_prompt_chars: maxChars, learnability }: Options,
): Observation & { readonly references: readonly Reference[] } {
  const head = `Invent a Python task: a program and one input for it. A solver ${SOLVER_JOB[mode]}. ${AIM}

- The program defines a function f with at least one parameter. Helper functions and classes are fine.
- f returns plain data other than None: numbers, strings, bytes, lists, tuples, dicts or sets.
- It ends quickly and always gives the same result, so it cannot depend on the order of a set. ${PURITY}
- It may import only: ${imports.join(", ")}.
- Comments and docstrings are removed.
- The input is ${ARGUMENTS}.
- Unused code is removed.${learnability === "paper" ? "" : NO_LUCK + NO_COPIES}`;
  const intro = "Make your task unlike these:";
  const tail = format(`${fence("python", "THE PROGRAM")}\n${fence("input", "THE ARGUMENTS")}`);

  let room = maxChars - [head, intro, tail].join("\n\n").length;
  const references: Reference[] = [];
  const shown: string[] = [];
  for (const { program, input, output } of candidates) {
    const text = [fence("python", program), fence("input", input), fence("output", output)].join("\n");
    if (text.length + 2 > room) continue;
    room -= text.length + 2;
    references.push({ program, input, output });
    shown.push(text);
  }
  const prompt = [head, ...(shown.length > 0 ? [intro, ...shown] : []), tail].join("\n\n");
  return { prompt, role: "propose", mode, references };
}

/** Asks for inputs and a hint for a given program. */
export function inputsRequest(program: string, { learnability }: Options): Observation {
  const prompt = `Write ${PROPOSED_INPUTS} inputs and a hint for this Python program.

${fence("python", program)}

A solver will see your hint and the first half of your inputs with their outputs, but not the program. It must \
write a program that gives the outputs of all ${PROPOSED_INPUTS}. ${AIM}

- Each input is ${ARGUMENTS}. It uses no name that the program defines or imports.
- The inputs all differ, and do not all give the same output. None of them makes f fail or return None.
- The hint does not contain the program.
- The hint gives none of the hidden outputs.${learnability === "paper" ? "" : NO_LUCK}

Use ${PROPOSED_INPUTS} input blocks, one for each input, and then one message block.
${format(`${fence("input", "THE ARGUMENTS")}\n${fence("message", "THE HINT")}`)}`;
  return { prompt, role: "propose", mode: "induction", program };
}
