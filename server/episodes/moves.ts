import { GymError } from "../../envs/core/errors.js";
import type { Caller } from "../../envs/sandbox/sandbox.js";
import type { Move } from "../../proto/calls.js";
import type { Limits } from "../limits.js";
import type { Action } from "./history.js";
import { checkedLength, checkedSize } from "./json-size.js";

/** For an action's own keys, so that an answer of exactly the limit fits. */
const MARGIN_BYTES = 256;

/** The action that a move stands for. Throws when the move is not one action, or is over a limit. */
export function actionOf(move: Move, limits: Limits, caller?: Caller): Action {
  const { text, finish_reason, verdict, tool_results, recorded, shown, notes, tokens } = move;
  if ((text === undefined) === (move.action === undefined)) {
    throw new GymError("INVALID_REQUEST", 'a step needs either "text" or "action"');
  }
  if (finish_reason !== undefined && move.action) {
    throw new GymError("INVALID_REQUEST", '"finish_reason" belongs to "text"; put it beside the text');
  }
  const action = move.action ?? (finish_reason === undefined ? { text } : { text, finish_reason });
  checkSize(action, limits);
  checkedLength(notes, limits.json_depth, "notes");
  const toolResults = recorded ? { ...tool_results, ...recorded } : tool_results;
  return { action, verdict, toolResults, shown, notes, tokens, caller };
}

function checkSize(action: Action["action"], { json_depth, action_bytes }: Limits): void {
  // The limit is in UTF-8, which takes at most three bytes for a character.
  if (3 * checkedLength(action, json_depth, "action") <= action_bytes) return;
  const bytes = checkedSize(action, json_depth, "action");
  if (bytes <= action_bytes + MARGIN_BYTES) return;
  throw new GymError(
    "TOO_LARGE",
    `the action has ${bytes} bytes; the limit is ${action_bytes} (--action-bytes)`,
  );
}
