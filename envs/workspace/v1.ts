import type { Manifest } from "./manifest.js";
import { reviewSummary } from "./summary-rules.js";

/** Released, so its defaults, prompts and draws never change. */
export const V1: Manifest = {
  version: 1,
  graderRevision: 1,
  description: "Read notes with file tools and write a short, true summary of them.",
  review: reviewSummary,
};
