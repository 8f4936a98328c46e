import type { Grader } from "../../graders/grader.js";
import { taggedAnswer } from "../../tools/tool-call.js";
import { PROSE_INSTRUCTION } from "../prompts.js";
import type { Task } from "../state.js";

/** Whether the prose reader looks for this grader's expected value inside a longer text. */
export function searchesText(
  grader: Grader,
): grader is Extract<Grader, { type: "numeric" | "fuzzy" | "math" }> {
  return grader.type === "numeric" || grader.type === "fuzzy" || grader.type === "math";
}

/**
 * Whether an answer is only a prompt or the question sent back. The prose reader looks for the answer inside a
 * text, and a budget or a number in the question can happen to equal it.
 */
export function isEcho(answer: string, { question, grader, expected }: Task): boolean {
  const text = answer.trim();
  const repeats = text.includes(PROSE_INSTRUCTION) ? !taggedAnswer(text) : text === question.trim();
  return repeats && searchesText(grader) && text !== (grader.expected ?? expected);
}
