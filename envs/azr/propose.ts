import { CUT_OFF, isCutOff } from "../core/cut-off.js";
import type { Outside, TextAction, Transition } from "../core/environment.js";
import { GymError } from "../core/errors.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import { argumentList } from "./arguments.js";
import type { Buffers } from "./buffers/draws.js";
import { readAnswer, readInputs, readTriplet } from "./completion.js";
import { type Judgement, judge, REWARDS } from "./judge.js";
import { PROPOSED_INPUTS, solverObservation } from "./prompts.js";
import type { Action, Options } from "./schemas.js";
import type { Draft, Task, Triplet } from "./task.js";
import { type Refused, refuse, type Validator } from "./validator.js";

type Request = { readonly mode: Triplet["mode"] } | { readonly mode: "induction"; readonly program: string };

export type Proposing = { readonly phase: "propose"; readonly options: Options } & Request;

/** A valid proposal that waits for the solver's attempts. */
export type Rating = {
  readonly phase: "attempts";
  readonly options: Options;
  readonly task: Task;
  readonly duplicate: boolean;
};

/** The proposer's first step. */
export async function propose(
  { validator, buffers }: { validator: Validator; buffers: Buffers },
  state: Proposing,
  action: Action | TextAction,
  outside: Outside,
): Promise<Transition<Proposing | Rating>> {
  const { options, mode } = state;
  const draft = draftFrom(action, state);
  const checked = "kind" in draft ? draft : await validator.proposal(draft, options.max_prompt_chars);
  if (checked.kind === "refused") {
    const { reason, message } = checked;
    return {
      state,
      observation: { prompt: `The proposal is not valid (${reason}): ${message}`, role: "propose", mode },
      rewardParts: { validity: -1 },
      score: 0,
      terminated: true,
      metadata: { valid: false, reason, message },
    };
  }
  const { task, hash } = checked;
  const { buffer, buffer_version: version = 0 } = options;
  const duplicate =
    buffer !== undefined && (await outside.embed("duplicate", () => buffers.has(buffer, version, hash)));
  return {
    state: { phase: "attempts", options, task, duplicate },
    observation: { ...solverObservation(task), attempts: options.attempts },
    rewardParts: { validity: 0 },
    score: 0,
    terminated: false,
    metadata: { valid: true, task, duplicate },
  };
}

function draftFrom(action: Action | TextAction, request: Request): Draft | Refused {
  if (isCutOff(action)) return refuse("malformed", CUT_OFF);
  if (request.mode === "induction") {
    const given = "text" in action ? readInputs(action.text) : typed(action, "inputs", "message");
    if (!given) return refuse("malformed", "no input blocks and message block were found in <answer> tags");
    if (given.inputs.length !== PROPOSED_INPUTS) {
      return refuse(
        "input_count",
        `there are ${given.inputs.length} inputs, and there must be ${PROPOSED_INPUTS}`,
      );
    }
    const { mode, program } = request;
    return { mode, program, inputs: given.inputs.map(argumentList), message: given.message };
  }
  const given = "text" in action ? readTriplet(action.text) : typed(action, "program", "input");
  if (!given) return refuse("malformed", "no python block and input block were found in <answer> tags");
  return { mode: request.mode, program: given.program, input: argumentList(given.input) };
}

type Fields = Required<Omit<Extract<Action, { type: "propose" }>, "type">>;

/** A typed proposal with exactly these fields. Any other shape is the caller's fault, not the policy's. */
function typed<Name extends keyof Fields>(action: Action, ...names: Name[]): Pick<Fields, Name> {
  const given = Object.entries(action).filter(([key, value]) => key !== "type" && value !== undefined);
  if (
    action.type === "propose" &&
    given.length === names.length &&
    names.every((name) => action[name] !== undefined)
  ) {
    return action as Pick<Fields, Name>;
  }
  const shape = names.map((name) => `"${name}":...`).join(",");
  throw new GymError(
    "INVALID_ACTION",
    `in this mode a proposer first sends {"type":"propose",${shape}} or text`,
  );
}

/** The proposer's second step, which pays for learnability. */
export async function rate(
  sandbox: Sandbox,
  state: Rating,
  action: Action | TextAction,
): Promise<Transition<Rating>> {
  const { task, duplicate } = state;
  const { attempts, reward } = state.options;
  if ("text" in action || action.type !== "attempts" || action.completions.length !== attempts) {
    throw new GymError(
      "INVALID_ACTION",
      `a valid proposal is followed by {"type":"attempts","completions":[...]} with ${attempts} completions ` +
        "of its prompt (option `attempts` sets how many)",
    );
  }
  const judged = new Map<string | undefined, Promise<Judgement>>();
  const judgements = await Promise.all(
    action.completions.map((completion) => {
      const attempt = typeof completion === "string" ? { text: completion } : completion;
      const answer = isCutOff(attempt) ? undefined : readAnswer(attempt.text, task.mode);
      const judgement = judged.get(answer) ?? judge(sandbox, task, answer);
      judged.set(answer, judgement);
      return judgement;
    }),
  );
  const right = judgements.filter(({ verdict }) => verdict === "right").length;
  const learnability = right === 0 || duplicate ? 0 : 1 - right / attempts;
  const note = duplicate ? " The buffer already has this task." : "";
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
    },
  };
}
