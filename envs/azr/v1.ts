import type { Manifest } from "./manifest.js";

/** Released, so its defaults, prompts and draws never change. */
export const V1: Manifest = {
  version: 1,
  graderRevision: 1,
  description: "Absolute Zero self-play: propose and solve Python deduction, abduction and induction tasks.",
  defaults: { attempts: 8, references: 6, reward: "paper" },
  forgivesOpenAnswer: false,
  screens: false,
  discountsLuck: false,
  duplicates: "text",
};
