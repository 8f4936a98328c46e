import { CUT_OFF, isCutOff } from "../../core/cut-off.js";
import type { TextAction, Transition } from "../../core/environment.js";
import { GymError } from "../../core/errors.js";
import { type Reading, readAnswer, readTyped } from "../completion.js";
import type { Parts } from "../parts.js";
import type { Action, Options } from "../schemas.js";
import type { Task } from "../task.js";
import { type Judgement, judge, REWARDS } from "./judge.js";

export type Solving = {
  readonly phase: "solve";
  readonly task: Task;
  readonly reward: Options["reward"];
  readonly reading: Reading;
};

/** The solver's one step. */
export async function solve(
  parts: Parts,
  state: Solving,
  action: Action | TextAction,
): Promise<Transition<Solving>> {
  const { task } = state;
  const cutOff = isCutOff(action);
  const judgement = await judge(parts, task, cutOff ? undefined : answerOf(action, state));
  const reward = REWARDS[state.reward][judgement.verdict];
  return {
    state,
    observation: { prompt: cutOff ? CUT_OFF : feedback(judgement), role: "solve", mode: task.mode },
    rewardParts: judgement.verdict === "no_answer" ? { format: reward } : { accuracy: reward },
    score: judgement.verdict === "right" ? 1 : 0,
    terminated: true,
    metadata: judgement,
  };
}

function answerOf(action: Action | TextAction, { task, reading }: Solving): string | undefined {
  if ("text" in action) return readAnswer(action.text, task.mode, reading);
  if (action.type === "solve") return readTyped(action.answer, task.mode);
  throw new GymError(
    "INVALID_ACTION",
    `a solver sends {"type":"solve","answer":...} or text; "${action.type}" needs a reset with role "propose"`,
  );
}

/** An exception's text is left out: a solver's program could use it to show a hidden input. */
function feedback(judgement: Judgement): string {
  if (judgement.verdict === "wrong") return `Wrong (${judgement.reason.replaceAll("_", " ")}).`;
  return judgement.verdict === "right" ? "Right." : "No answer was found between <answer> and </answer>.";
}
