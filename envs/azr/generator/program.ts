import { digest } from "../../core/digest.js";
import type { Random } from "../../core/random.js";
import type { Difficulty, Split } from "../schemas.js";
import { drawInput, INPUT_KINDS, type InputKind } from "./inputs.js";
import { NUMBER_STAGES } from "./number-stages.js";
import { RECURSIVE_STAGES } from "./recursive-stages.js";
import type { Kind, Stage, Written } from "./stage.js";
import { TABLE_STAGES } from "./table-stages.js";
import { TEXT_STAGES } from "./text-stages.js";
import { WORD_STAGES } from "./word-stages.js";

export interface Generated {
  readonly program: string;
  /** The program's steps in words, with the last step's last number left to be inferred. */
  readonly hint: string;
  /** Draws different argument lists for the program. */
  inputs(count: number): string[];
}

const PLAIN_STAGES = [...TEXT_STAGES, ...WORD_STAGES, ...NUMBER_STAGES, ...TABLE_STAGES];
export const ALL_STAGES = [...PLAIN_STAGES, ...RECURSIVE_STAGES];

const LEVELS = {
  easy: { length: 2, stages: PLAIN_STAGES, inputSize: 3 },
  medium: { length: 3, stages: ALL_STAGES, inputSize: 4 },
  hard: { length: 5, stages: ALL_STAGES, inputSize: 5 },
} as const;

export const VARIABLES: Readonly<Record<Kind, readonly string[]>> = {
  text: ["text", "line", "label", "phrase", "code"],
  words: ["words", "parts", "names", "tokens", "pieces"],
  numbers: ["numbers", "values", "items", "scores", "series"],
  table: ["table", "counts", "tally", "ledger", "lookup"],
  number: ["amount", "value", "score", "level", "weight"],
};

/** Chains stages into a program. Hard ones always recurse, and most take a second parameter, `k`. */
export function generateProgram(random: Random, difficulty: Difficulty, split: Split): Generated {
  const recipe = drawRecipe(random, difficulty, split);
  const kind = (recipe[0] as Stage).from as InputKind;
  const variables = variablesOf(recipe);
  const small = (): string => (difficulty === "hard" && random.chance(0.5) ? "k" : String(random.int(2, 5)));
  const steps = recipe.map((stage, i) =>
    stage.write({ x: variables[i] as string, y: variables[i + 1] as string, random, small }),
  );
  const body = [...steps.flatMap((step) => step.code), "return result"];
  const takesK = body.some((line) => /(?<!')\bk\b/.test(line));
  const main = [`def f(${variables[0]}${takesK ? ", k" : ""}):`, ...body.map((line) => `    ${line}`)];
  const functions = [...steps.flatMap((step) => (step.helper ? [step.helper] : [])), main];
  return {
    program: functions.map((lines) => lines.join("\n")).join("\n\n"),
    hint: hintOf(steps, takesK),
    inputs(count) {
      const drawn = new Set<string>();
      while (drawn.size < count) {
        const first = drawInput(random, kind, LEVELS[difficulty].inputSize);
        drawn.add(takesK ? `${first}, ${random.int(2, 5)}` : first);
      }
      return [...drawn];
    },
  };
}

/**
 * A recipe is a sequence of stages, whatever their constants. Its digest puts it in one split, a quarter of
 * them in `test`, so no test program is a training program with other numbers.
 */
function drawRecipe(random: Random, difficulty: Difficulty, split: Split): Stage[] {
  const { length, stages } = LEVELS[difficulty];
  for (;;) {
    const recipe: Stage[] = [];
    let kind: Kind = random.pick(INPUT_KINDS);
    while (recipe.length < length) {
      const fitting = stages.filter((stage) => stage.from === kind && !recipe.includes(stage));
      if (fitting.length === 0) break;
      const stage: Stage = random.pick(fitting);
      recipe.push(stage);
      kind = stage.to;
    }
    if (recipe.length < length) continue;
    if (difficulty === "hard" && !recipe.some((stage) => RECURSIVE_STAGES.includes(stage))) continue;
    if (splitOf(recipe) === split) return recipe;
  }
}

export function splitOf(recipe: readonly Stage[]): Split {
  return digest(recipe.map((stage) => stage.name)) < "4" ? "test" : "train";
}

/** The parameter, then the variable that each stage assigns. */
function variablesOf(recipe: readonly Stage[]): string[] {
  const kinds = recipe.map((stage) => stage.from);
  const names = kinds.map(
    (kind, i) => VARIABLES[kind][kinds.slice(0, i).filter((other) => other === kind).length],
  );
  return [...(names as string[]), "result"];
}

function hintOf(steps: readonly Written[], takesK: boolean): string {
  const says = steps.map((step) => step.says);
  const last = says.pop() as string;
  const masked = last.replace(/\d+(?=\D*$)/, "N");
  return [
    `f passes its ${takesK ? "first argument through these steps; k is its second" : "argument through these steps"}.`,
    ...[...says, masked].map((text, i) => `${i + 1}. ${text}`),
    ...(masked === last ? [] : ["N is a constant that the examples show."]),
  ].join("\n");
}
