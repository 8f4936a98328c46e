import type { Manifest } from "./manifest.js";

export const V2: Manifest = {
  version: 2,
  graderRevision: 1,
  description:
    "Absolute Zero self-play with levels, in which luck, copies and leaks earn a proposer nothing.",
  defaults: { attempts: 8, references: 6, reward: "paper", draw: "max_new", thinking: "optional" },
  levels: { easy: 2, medium: 4, hard: 8 },
  forgivesOpenAnswer: true,
  screens: true,
  discountsLuck: true,
  duplicates: "canonical",
};
