import type { Manifest } from "./manifest.js";
import { RULE_NAMES, RULES, reviewSummary } from "./summary-rules.js";

/** Released, so its defaults, prompts and draws never change. */
export const V1: Manifest = {
  version: 1,
  graderRevision: 1,
  description: "Read notes with file tools and write a short, true summary of them.",
  rules: RULES,
  asked: ["overview", "bullets", "length", "facts"],
  endsUnwritten: true,
  judge(summary, { facts }) {
    const { lost, paid } = reviewSummary(summary, facts);
    const share = (count: number): number => count / RULE_NAMES.length;
    return {
      lost,
      rewardParts: Object.fromEntries(RULE_NAMES.map((name) => [name, share(Number(paid.includes(name)))])),
      score: share(paid.length),
      remark: paid.length === 1 ? "A summary with no true fact scores at most 0.2." : undefined,
    };
  },
};
