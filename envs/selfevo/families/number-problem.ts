import type { Problem } from "../family.js";

/**
 * A problem whose answer is a number. Its key is its `givens` in order of size, so no wording and no order
 * of telling moves it to the other split. It is rejected when the answer could be copied from the question.
 */
export function numberProblem(
  question: string,
  answer: number | string,
  givens: readonly number[],
): Problem | undefined {
  const expected = String(answer);
  if (question.match(/\d+/g)?.includes(expected.replace("-", ""))) return undefined;
  const key = givens
    .map(Math.abs)
    .sort((a, b) => a - b)
    .join(" ");
  return { question, expected, output_type: "number", key };
}
