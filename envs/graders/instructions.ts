// What a prompt must say, so that a grader can read the answer.

import type { AnswerFormat } from "./answers/marks.js";
import { listChoices } from "./choice.js";
import { codeInstruction, codeQuestion, isCodeGrader } from "./code/index.js";
import type { Grader } from "./schema.js";

const PLACES = { boxed: "\\boxed{}", tags: "<answer></answer> tags" };

function leavesOf(grader: Grader): Grader[] {
  return grader.type === "composite" ? grader.parts.flatMap((part) => leavesOf(part.grader)) : [grader];
}

/** The question as the model sees it: with its choices, or with what its code must fit. */
export function shownQuestion(question: string, grader: Grader, choices?: readonly string[]): string {
  if (choices) return `${question}\n\n${listChoices(choices)}`;
  const code = leavesOf(grader).find(isCodeGrader);
  return code ? codeQuestion(code, question) : question;
}

/** Whether nothing is read but the whole reply, so that it has no room for working. */
export function isWhole(grader: Grader, format: AnswerFormat): boolean {
  const own = (leaf: Grader): AnswerFormat | undefined =>
    leaf !== grader && "answer_format" in leaf ? leaf.answer_format : undefined;
  return leavesOf(grader).every((leaf) => !isCodeGrader(leaf) && (own(leaf) ?? format) === "whole");
}

/** Asks for the mark that models know best for this kind of answer, where the format allows both. */
export function answerInstruction(grader: Grader, format: AnswerFormat): string {
  const leaves = leavesOf(grader);
  const code = leaves.find(isCodeGrader);
  if (code) return codeInstruction(code);
  if (isWhole(grader, format)) return "Your whole reply is the answer, so write nothing else.";
  const place = (usual: keyof typeof PLACES): string =>
    PLACES[format === "boxed" || format === "tags" ? format : usual];
  for (const leaf of leaves) {
    if (leaf.type === "choice") return `Put only the letter of your choice in ${place("boxed")}.`;
    if (leaf.type !== "math" && leaf.type !== "numeric") continue;
    const simplified = leaf.type === "math" && leaf.form === "any" ? "" : ", simplified,";
    return `Put only the final answer${simplified} in ${place("boxed")}.`;
  }
  return `Put only the final answer in ${place("tags")}.`;
}
