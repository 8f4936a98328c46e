import { CUT_OFF, isCutOff } from "../../core/cut-off.js";
import { detached } from "../../core/detached.js";
import type { Outside, TextAction, Transition } from "../../core/environment.js";
import { GymError } from "../../core/errors.js";
import { argumentList } from "../arguments.js";
import type { Keys } from "../buffers/relatives.js";
import { type Reading, readInputs, readTriplet } from "../completion.js";
import { type Parts, readingOf } from "../parts.js";
import { PROPOSED_INPUTS } from "../prompts.js";
import type { Action, Options } from "../schemas.js";
import type { Draft, Task, Triplet } from "../task.js";
import { type Refused, refuse } from "../validator.js";

type Request = { readonly mode: Triplet["mode"] } | { readonly mode: "induction"; readonly program: string };

export type Proposing = { readonly phase: "propose"; readonly options: Options } & Request;

/** A valid proposal that waits for the solver's attempts. */
export type Rating = {
  readonly phase: "attempts";
  readonly options: Options;
  readonly task: Task;
} & Novelty;

type Novelty = { readonly duplicate: boolean; readonly form: string; readonly relatives: number };

/** The proposer's first step. */
export async function propose(
  parts: Parts,
  state: Proposing,
  action: Action | TextAction,
  outside: Outside,
): Promise<Transition<Proposing | Rating>> {
  const { options, mode } = state;
  const draft = detached(draftFrom(action, state, readingOf(options)));
  const checked = "kind" in draft ? draft : await parts.screen.proposal(draft, options.max_prompt_chars);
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
  const { task } = checked;
  const novelty = await noveltyOf(parts, checked, options, outside);
  return {
    state: { phase: "attempts", options, task, ...novelty },
    observation: { ...parts.validator.observe(task), attempts: options.attempts },
    rewardParts: { validity: 0 },
    score: 0,
    terminated: false,
    metadata: { valid: true, task, ...novelty },
  };
}

async function noveltyOf(
  { buffers, relatives }: Parts,
  { task, hash }: { task: Task; hash: string },
  { buffer, buffer_version: version = 0 }: Options,
  outside: Outside,
): Promise<Novelty> {
  const [keys] = (await relatives.keysOf([task])) as [Keys];
  if (buffer === undefined) return { duplicate: false, form: keys.form, relatives: 0 };
  const duplicate = await outside.embed("duplicate", () => buffers.has(buffer, version, hash));
  const kin = await outside.embed("relatives", () => relatives.kinOf(keys, task.mode, buffer, version));
  return { duplicate: duplicate || kin.duplicate, form: keys.form, relatives: kin.relatives };
}

function draftFrom(action: Action | TextAction, request: Request, reading: Reading): Draft | Refused {
  if (isCutOff(action)) return refuse("malformed", CUT_OFF);
  if (request.mode === "induction") {
    const given = "text" in action ? readInputs(action.text, reading) : typed(action, "inputs", "message");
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
  const given = "text" in action ? readTriplet(action.text, reading) : typed(action, "program", "input");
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
