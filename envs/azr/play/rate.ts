import { isCutOff } from "../../core/cut-off.js";
import type { TextAction, Transition } from "../../core/environment.js";
import { GymError } from "../../core/errors.js";
import { readAnswer } from "../completion.js";
import { chanceOf, couldBeLuck } from "../luck/chance.js";
import { type Parts, readingOf } from "../parts.js";
import type { Action } from "../schemas.js";
import { type Judgement, judge, REWARDS } from "./judge.js";
import type { Rating } from "./propose.js";

/** The proposer's second step, which pays for learnability. */
export async function rate(
  parts: Parts,
  state: Rating,
  action: Action | TextAction,
): Promise<Transition<Rating>> {
  const { task, duplicate, relatives } = state;
  const { attempts, reward } = state.options;
  if ("text" in action || action.type !== "attempts" || action.completions.length !== attempts) {
    throw new GymError(
      "INVALID_ACTION",
      `a valid proposal is followed by {"type":"attempts","completions":[...]} with ${attempts} completions ` +
        "of its prompt (option `attempts` sets how many)",
    );
  }
  const reading = readingOf(state.options);
  const judged = new Map<string | undefined, Promise<Judgement>>();
  const judgements = await Promise.all(
    action.completions.map((completion) => {
      const attempt = typeof completion === "string" ? { text: completion } : completion;
      const answer = isCutOff(attempt) ? undefined : readAnswer(attempt.text, task.mode, reading);
      const judgement = judged.get(answer) ?? judge(parts, task, answer);
      judged.set(answer, judgement);
      return judgement;
    }),
  );
  const right = judgements.filter(({ verdict }) => verdict === "right").length;
  const plain = right === 0 ? 0 : 1 - right / attempts;
  const discounted = state.options.learnability !== "paper";
  const earned = discounted ? (duplicate ? 0 : plain / (1 + relatives)) : plain;
  const chance =
    discounted && earned > 0 ? await chanceOf(parts, task, await wrongAnswers(judged)) : undefined;
  const luck = chance !== undefined && couldBeLuck(right, attempts, chance.rate);
  const learnability = luck ? 0 : earned;
  const note = duplicate ? " The buffer already has this task." : luck ? " Guessing could explain that." : "";
  return {
    state,
    observation: {
      prompt: `${right} of ${attempts} attempts were right.${note}`,
      role: "propose",
      mode: task.mode,
    },
    rewardParts: { learnability },
    score: learnability,
    terminated: true,
    metadata: {
      verdicts: judgements.map((judgement) => ({ ...judgement, reward: REWARDS[reward][judgement.verdict] })),
      solve_rate: right / attempts,
      duplicate,
      ...(chance && { luck, chance }),
    },
  };
}

async function wrongAnswers(judged: ReadonlyMap<string | undefined, Promise<Judgement>>): Promise<string[]> {
  const wrong: string[] = [];
  for (const [answer, judgement] of judged) {
    if (answer !== undefined && (await judgement).verdict === "wrong") wrong.push(answer);
  }
  return wrong;
}
