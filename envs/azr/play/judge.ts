import { parseLiteral, sameLiteral } from "../../sandbox/literals/literal.js";
import type { Failure, Sandbox } from "../../sandbox/sandbox.js";
import { argumentList } from "../arguments.js";
import type { Parts } from "../parts.js";
import type { Options } from "../schemas.js";
import type { Task } from "../task.js";

/** `reason` is stable, and never says what the right answer is. */
export type Judgement =
  | { readonly verdict: "right" | "no_answer" }
  | { readonly verdict: "wrong"; readonly reason: Failure["kind"] | "not_literal" | "different_output" };

export const REWARDS: Readonly<Record<Options["reward"], Readonly<Record<Judgement["verdict"], number>>>> = {
  paper: { right: 1, wrong: -0.5, no_answer: -1 },
  binary: { right: 1, wrong: 0, no_answer: 0 },
};

const RIGHT: Judgement = { verdict: "right" };
const NO_ANSWER: Judgement = { verdict: "no_answer" };
const DIFFERENT: Judgement = { verdict: "wrong", reason: "different_output" };
const SEARCHED: Judgement = { verdict: "wrong", reason: "forbidden_input" };

/** Judges a solver's answer. Values are compared here, outside any process that runs the answer. */
export async function judge(
  { sandbox, screen }: Parts,
  task: Task,
  answer: string | undefined,
): Promise<Judgement> {
  if (answer === undefined) return NO_ANSWER;
  // An empty argument list is an answer only to a task whose own input is one.
  if (answer.trim() === "" && !(task.mode === "abduction" && task.input === "")) return NO_ANSWER;
  switch (task.mode) {
    case "deduction":
      if (sameLiteral(answer.trim(), task.output)) return RIGHT;
      return parseLiteral(answer.trim()) === undefined
        ? { verdict: "wrong", reason: "not_literal" }
        : DIFFERENT;
    case "abduction": {
      const input = argumentList(answer);
      const judgement = await judgeCall(sandbox, task.program, input, true, task.output);
      // A caller's task may have an input that the guard refuses, such as `f(3) + 1`. It is still right.
      if ([input, answer.trim()].includes(task.input)) return RIGHT;
      return judgement === RIGHT && (await screen.searches(task.program, input)) ? SEARCHED : judgement;
    }
    case "induction":
      // One pair at a time, so that a program that never ends costs one time limit.
      for (const [i, input] of task.inputs.entries()) {
        const judgement = await judgeCall(sandbox, answer, input, false, task.outputs[i] as string);
        if (judgement !== RIGHT) return judgement;
      }
      return RIGHT;
  }
}

async function judgeCall(
  sandbox: Sandbox,
  program: string,
  input: string,
  guardInput: boolean,
  expected: string,
): Promise<Judgement> {
  const outcome = await sandbox.call({ program, input, guardInput, pure: true });
  if (outcome.kind !== "value") return { verdict: "wrong", reason: outcome.kind };
  return outcome.literal === expected || sameLiteral(outcome.literal, expected) ? RIGHT : DIFFERENT;
}
