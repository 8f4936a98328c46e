import { z } from "zod";
import type { TextAction } from "../core/environment.js";
import { answerText } from "../core/validate.js";
import { stripThinking } from "../graders/answers/thinking.js";
import type { Grader } from "../graders/grader.js";
import { CALL_FORMAT, checkInput, parseCompletion, taggedAnswers } from "../tools/tool-call.js";
import { type Action, strategyChangeSchema } from "./schemas.js";
import { searchesText } from "./sources/task.js";
import type { State } from "./state.js";

/** What a policy asks for, whichever way it wrote it. */
export type Intent = Action | { readonly type: "unparsed"; readonly reason: string };

const submitSchema = z.strictObject({ answer: answerText });

export function intentOf(action: Action | TextAction, { options, task }: State): Intent {
  if ("type" in action) return action.type === "use_tool" ? ofCall(action.tool, action.input) : action;
  const mode = options.interface;
  if (mode === "single_turn") return submission(action.text, task.grader);
  const completion = parseCompletion(action.text);
  switch (completion.kind) {
    case "call":
      return ofCall(completion.name, completion.input);
    case "answer":
      return submission(action.text, task.grader);
    case "malformed":
      return {
        type: "unparsed",
        reason: mode === "text" ? completion.reason : "The tool call is not valid JSON.",
      };
    case "plain":
      if (mode === "native_tools") return { type: "submit", answer: completion.text };
      return {
        type: "unparsed",
        reason: `The reply has no answer tags and no call of the form ${CALL_FORMAT}.`,
      };
  }
}

function submission(completion: string, grader: Grader): Intent {
  const text = stripThinking(completion);
  const answers = taggedAnswers(text);
  // Such a grader tells a correction from a hedge by the words between the answers.
  const whole = answers.length > 1 && searchesText(grader);
  return { type: "submit", answer: whole ? text : (answers.at(-1) ?? text) };
}

/** A model takes the other actions by calling them as it calls a tool. */
function ofCall(name: string, input: unknown): Intent {
  switch (name) {
    case "give_up":
      return { type: "give_up" };
    case "modify_strategy": {
      const given = (input as { strategy?: unknown } | null | undefined)?.strategy ?? input;
      const checked = checkInput(strategyChangeSchema, given, name);
      if (checked.kind === "refused") return { type: "unparsed", reason: checked.reason };
      return { type: "modify_strategy", strategy: checked.input };
    }
    case "submit": {
      const checked = checkInput(submitSchema, typeof input === "string" ? { answer: input } : input, name);
      if (checked.kind === "refused") return { type: "unparsed", reason: checked.reason };
      return { type: "submit", answer: checked.input.answer };
    }
    default:
      return { type: "use_tool", tool: name, input };
  }
}
