import type { TextAction } from "./environment.js";

/** What an observation says of a completion that ran into its limit. */
export const CUT_OFF = "The reply was cut off before its end, so it has no answer.";

export function isCutOff(action: object): boolean {
  return (action as TextAction).finish_reason === "length";
}
