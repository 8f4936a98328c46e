// Only a workspace record that holds its notes can be played, since a seed gave other notes before revision 2.

import { canonicalJson } from "../../envs/core/json.js";
import { cannot, type Rules, rulesBesidePrompt } from "./rules.js";

const BESIDE_PROMPT = rulesBesidePrompt(["split", "interface"]);

export const WORKSPACE_RULES: Rules = {
  ...BESIDE_PROMPT,
  asksTheSame: (record, opening) => canonicalJson(record.task) === canonicalJson(opening.task),

  async reopen(subject, change) {
    const opening = await BESIDE_PROMPT.reopen(subject, change);
    if (WORKSPACE_RULES.asksTheSame(subject.record, opening)) return opening;
    throw cannot("it holds no task, and its seed now gives other notes");
  },
};
