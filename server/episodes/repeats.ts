// Tells a safe repeat of a request from a conflict.

import { GymError } from "../../envs/core/errors.js";
import { canonicalJson, differences } from "../../envs/core/json.js";
import type { ForkRequest, ResetRequest } from "../../proto/calls.js";
import type { Outcome, Spec } from "../../proto/record.js";
import { type Episode, outcomeIn } from "./episode.js";
import type { Action } from "./history.js";
import type { Lease } from "./memory/open-episodes.js";

/** Checks that a reset or a fork with a taken id asks for the episode that has it. */
export function repeated(lease: Lease, request: ResetRequest | ForkRequest): Lease {
  const essence = (origin: ResetRequest & Partial<ForkRequest>): string =>
    canonicalJson([
      origin.env,
      origin.seed,
      origin.options ?? {},
      origin.spec,
      origin.parent_id,
      origin.step_count,
    ]);
  if (essence(lease.origin) === essence(request)) return lease;
  // A client that rebuilds an episode may find that the server still has it.
  const rebuilds = "spec" in request && differences(request.spec, lease.episode.opening.spec).length === 0;
  if (rebuilds) return { ...lease, inherited: 0 };
  throw new GymError(
    "CONFLICT",
    `episode id ${JSON.stringify(request.episode_id)} was used for another request; choose a new id, or close that episode`,
  );
}

export function repeatedStep(episode: Episode, index: number, { action, verdict }: Action): Outcome {
  const turn = episode.turns.at(index);
  const sameVerdict = !verdict || !turn?.external_verdict || verdict.score === turn.external_verdict.score;
  if (turn && sameVerdict && canonicalJson(turn.action) === canonicalJson(action)) return outcomeIn(turn);
  const cause = turn ? "was played with another action or verdict" : "is ahead of the episode";
  throw new GymError("CONFLICT", `step index ${index} ${cause}; the next index is ${episode.turns.length}`, {
    details: { step_count: episode.turns.length },
  });
}

/** Checks that a rebuilt episode has the specification that it had before. */
export function checkMatch(asked: Spec, made: Spec): void {
  const found = differences(asked, made);
  if (found.length === 0) return;
  const list = found
    .map(
      ({ path, expected, actual }) =>
        `${path} is ${canonicalJson(actual)} here, not ${canonicalJson(expected)}`,
    )
    .join("; ");
  throw new GymError("SPEC_MISMATCH", `this server cannot match the episode: ${list.slice(0, 2000)}`, {
    details: { differences: found },
  });
}
