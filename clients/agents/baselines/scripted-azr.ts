import { fence } from "../../../envs/azr/completion.js";
import type { Observation } from "../../../envs/core/environment.js";
import { Random } from "../../../envs/core/random.js";
import type { Play, PlayContext } from "../agent.js";
import { knownLines, LINES } from "./azr-lines.js";

/** The solver overlooks a line this often. A solver that never varied would make every learnability 0. */
const SLIP = 0.2;
const INDUCTION_INPUTS = 10;
const COMMON_FUNCTIONS = "len sum max min sorted str.upper str.lower str.title str.split".split(" ");

/** Proposes short list programs, and solves by following the lines that it knows. `azr` offers no tools. */
export async function* playScriptedAzr(first: Observation, { samplingSeed }: PlayContext): Play {
  const random = new Random(samplingSeed).stream(first.prompt);
  const { reasoning, text } = first.role === "propose" ? propose(first, random) : solve(first, random);
  const task = yield { action: { text }, reasoning };
  const completions = Array.from({ length: Number(task.attempts) }, () => solve(task, random).text);
  yield { action: { type: "attempts", completions } };
}

type Reply = { readonly reasoning: string; readonly text: string };

function reply(reasoning: string, ...fences: string[]): Reply {
  return { reasoning, text: `<answer>\n${fences.join("\n")}\n</answer>` };
}

function propose({ mode, program }: Observation, random: Random): Reply {
  const numbers = (): string => listOf(Array.from({ length: random.int(4, 6) }, () => random.int(1, 40)));
  if (mode === "induction") {
    const hints = knownLines(String(program)).map(({ hint }) => hint);
    const inputs = Array.from({ length: INDUCTION_INPUTS }, () => fence("input", numbers()));
    const message = hints.length > 0 ? `Steps: ${hints.toSorted().join(", ")}.` : "It takes one list.";
    return reply("Random lists, and the steps' names as the hint.", ...inputs, fence("message", message));
  }
  const body = [...random.sample(LINES, random.int(1, 3)).map(({ python }) => python), "return xs"];
  const source = ["def f(xs):", ...body].join("\n    ");
  return reply("A few list steps, drawn at random.", fence("python", source), fence("input", numbers()));
}

function solve(task: Observation, random: Random): Reply {
  if (task.mode === "induction") return synthesize(task, random);
  const forward = task.mode === "deduction";
  const label = forward ? "output" : "input";
  const given = String(forward ? task.input : task.output);
  const lines = knownLines(String(task.program)).filter(() => !random.chance(SLIP));
  if (lines.length === 0 || !/^\[[-\d, ]*\]$/.test(given)) {
    return reply("No known line applies, so guess that f changes nothing.", fence(label, given));
  }
  const start = (given.match(/-?\d+/g) ?? []).map(Number);
  const end = forward
    ? lines.reduce((xs, line) => line.apply(xs), start)
    : lines.reduceRight((xs, line) => line.undo(xs), start);
  return reply(`Follow the known lines ${forward ? "forwards" : "backwards"}.`, fence(label, listOf(end)));
}

/** A program that searches chains of up to three known steps for one that fits the shown pairs. */
function synthesize({ pairs }: Observation, random: Random): Reply {
  const shown = (pairs as readonly { input: string; output: string }[]).map(
    ({ input, output }) => `(first(${input}), ${output})`,
  );
  const steps = LINES.filter(() => !random.chance(SLIP)).map(({ python }) =>
    python.replace("xs =", "lambda xs:"),
  );
  const program = `from itertools import permutations

def first(*args, **named):
    return [*args, *named.values()][0]

PAIRS = [${shown.join(", ")}]
STEPS = [${[...steps, ...COMMON_FUNCTIONS].join(", ")}]

def run(chain, value):
    try:
        for step in chain:
            value = step(value)
        return value
    except Exception:
        return None

def f(*args, **named):
    for size in range(4):
        for chain in permutations(STEPS, size):
            if all(run(chain, value) == output for value, output in PAIRS):
                return run(chain, first(*args, **named))`;
  return reply("Search short chains of known steps for one that fits the pairs.", fence("python", program));
}

function listOf(numbers: readonly number[]): string {
  return `[${numbers.join(", ")}]`;
}
