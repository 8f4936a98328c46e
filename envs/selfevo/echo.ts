import { taggedAnswer } from "../tools/tool-call.js";
import { searchesText } from "./sources/task.js";
import type { Task } from "./state.js";

/**
 * Whether an answer is only a prompt or the question sent back. Graders look for the answer inside a text,
 * and a budget or a number in the question can happen to equal it.
 */
export function isEcho(answer: string, { question, grader, expected }: Task, answerFormat: string): boolean {
  const text = answer.trim();
  const repeats = text.includes(answerFormat) ? !taggedAnswer(text) : text === question.trim();
  return repeats && searchesText(grader) && text !== (grader.expected ?? expected);
}
