import { CUT_OFF, isCutOff } from "../../core/cut-off.js";
import { detached } from "../../core/detached.js";
import { digest } from "../../core/digest.js";
import type { Outside, TextAction, Transition } from "../../core/environment.js";
import { GymError } from "../../core/errors.js";
import { argumentList } from "../arguments.js";
import { type Kin, NO_KIN } from "../buffers/kindred.js";
import type { Entrant } from "../buffers/rounds.js";
import { type Reading, readInputs, readTriplet } from "../completion.js";
import { type Parts, readingOf } from "../parts.js";
import { PROPOSED_INPUTS } from "../prompts.js";
import type { Action, Options } from "../schemas.js";
import type { Draft, Task, Triplet } from "../task.js";
import { type Refused, refuse } from "../validator.js";

type Request = { readonly mode: Triplet["mode"] } | { readonly mode: "induction"; readonly program: string };

export type Proposing = {
  readonly phase: "propose";
  readonly options: Options;
  readonly seed: number;
} & Request;

/** A valid proposal that waits for the solver's attempts. */
export type Rating = {
  readonly phase: "attempts";
  readonly options: Options;
  readonly task: Task;
  /** In the buffer. */
  readonly kin: Kin;
  /** Absent when there is no buffer, or the buffer has the task. */
  readonly entrant: Entrant | undefined;
};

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
  const keys = await parts.relatives.keysOf(task);
  const { buffer, buffer_version: version = 0 } = options;
  const entrant =
    buffer === undefined ? undefined : { buffer, version, seed: state.seed, text: digest(draft), keys };
  const kin = entrant ? await kinInBuffer(parts, entrant, checked, outside) : NO_KIN;
  return {
    state: { phase: "attempts", options, task, kin, entrant: kin.duplicate ? undefined : entrant },
    observation: { ...parts.validator.observe(task), attempts: options.attempts },
    rewardParts: { validity: 0 },
    score: 0,
    terminated: false,
    metadata: { valid: true, task, ...kin, keys },
  };
}

async function kinInBuffer(
  { buffers, relatives, rounds }: Parts,
  entrant: Entrant,
  { task, hash }: { task: Task; hash: string },
  outside: Outside,
): Promise<Kin> {
  const { buffer, version, keys } = entrant;
  const isStored = await outside.embed("duplicate", () => buffers.has(buffer, version, hash));
  const kin = await outside.embed("relatives", async () => {
    const found = await relatives.kinOf(keys, task.mode, buffer, version);
    // Here, so that a replay enters no round.
    if (!isStored && !found.duplicate) rounds.enter(entrant);
    return found;
  });
  return { duplicate: isStored || kin.duplicate, relatives: kin.relatives };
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
