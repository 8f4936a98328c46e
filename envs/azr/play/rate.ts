import { isCutOff } from "../../core/cut-off.js";
import type { Outside, TextAction, Transition } from "../../core/environment.js";
import { GymError } from "../../core/errors.js";
import { argumentList } from "../arguments.js";
import { type Kin, NO_KIN } from "../buffers/kindred.js";
import { readAnswer } from "../completion.js";
import { chanceOf, couldBeLuck } from "../luck/chance.js";
import { type Parts, readingOf } from "../parts.js";
import type { Action } from "../schemas.js";
import type { Task } from "../task.js";
import { type Judgement, judge, REWARDS } from "./judge.js";
import type { Rating } from "./propose.js";

/** `miss` is the answer, when one was given and is wrong. */
type Attempt = { readonly judgement: Judgement; readonly miss: string | undefined };

const UNREADABLE: readonly string[] = ["not_literal", "syntax", "no_entry"];

/** The proposer's second step, which pays for learnability. */
export async function rate(
  parts: Parts,
  state: Rating,
  action: Action | TextAction,
  outside: Outside,
): Promise<Transition<Rating>> {
  const { task } = state;
  const { attempts, reward } = state.options;
  if ("text" in action || action.type !== "attempts" || action.completions.length !== attempts) {
    throw new GymError(
      "INVALID_ACTION",
      `a valid proposal is followed by {"type":"attempts","completions":[...]} with ${attempts} completions ` +
        "of its prompt (option `attempts` sets how many)",
    );
  }
  const reading = readingOf(state.options);
  const answers = action.completions.map((completion) => {
    const attempt = typeof completion === "string" ? { text: completion } : completion;
    return isCutOff(attempt) ? undefined : readAnswer(attempt.text, task.mode, reading);
  });
  const judged = await judgeEach(parts, task, answers);
  const all = answers.map((answer) => judged.get(answer) as Attempt);
  const right = all.filter(({ judgement }) => judgement.verdict === "right").length;
  const answered = right + all.filter(({ miss }) => miss !== undefined).length;
  const { duplicate, relatives } = await kinOf(parts, state, action.earlier, outside);

  const discounted = state.options.learnability !== "paper";
  const plain = right === 0 ? 0 : 1 - right / (discounted ? answered : attempts);
  // By the square, all the repeats of a task together earn less than it did.
  const earned = discounted ? (duplicate ? 0 : plain / (1 + relatives) ** 2) : plain;
  const misses = [...judged.values()].flatMap(({ miss }) => miss ?? []);
  const chance = discounted && earned > 0 ? await chanceOf(parts, task, misses) : undefined;
  const luck = chance !== undefined && couldBeLuck(right, answered, chance.rate);
  const learnability = luck ? 0 : earned;
  const note = duplicate ? " The task is not new." : luck ? " Guessing could explain that." : "";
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
      verdicts: all.map(({ judgement }) => ({ ...judgement, reward: REWARDS[reward][judgement.verdict] })),
      solve_rate: right / attempts,
      answered,
      duplicate,
      relatives,
      ...(chance && { luck, chance }),
    },
  };
}

/** Each different answer is judged once. */
async function judgeEach(
  parts: Parts,
  task: Task,
  answers: readonly (string | undefined)[],
): Promise<Map<string | undefined, Attempt>> {
  const judging = [...new Set(answers)].map(async (answer) => {
    const judgement = await judge(parts, task, answer);
    const isMiss = answer !== undefined && (await isWrongAnswer(parts, task, answer, judgement));
    return [answer, { judgement, miss: isMiss ? answer : undefined }] as const;
  });
  return new Map(await Promise.all(judging));
}

/** Text such as "I pass" is wrong for a solver, and is still no value, argument list or program. */
async function isWrongAnswer(
  { validator }: Parts,
  task: Task,
  answer: string,
  judgement: Judgement,
): Promise<boolean> {
  if (judgement.verdict !== "wrong" || UNREADABLE.includes(judgement.reason)) return false;
  if (judgement.reason !== "exception") return true;
  return task.mode === "abduction"
    ? validator.evaluates(argumentList(answer))
    : (await validator.program(answer)).kind === "program";
}

/** Kin in the buffer, and among the proposals that came before this one on the same version of it. */
async function kinOf(
  { rounds }: Parts,
  { kin, entrant }: Rating,
  given: Kin | undefined,
  outside: Outside,
): Promise<Kin> {
  const earlier = given ?? (entrant ? await outside.embed("earlier", () => rounds.kinOf(entrant)) : NO_KIN);
  return { duplicate: kin.duplicate || earlier.duplicate, relatives: kin.relatives + earlier.relatives };
}
