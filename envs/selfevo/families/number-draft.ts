import type { Draft } from "./levelled.js";
import { keyOf } from "./numbers.js";

type Value = number | bigint | string;

/** The shortcut that `numberDraft` tries for its family. */
export const COPY = { copy: "give a number of the question" };

export const EXACTLY = "Give a whole number or a fraction in lowest terms.";

/** A problem whose answer is one number, and whose key is its `givens` in any order. */
export function numberDraft<Shortcut extends string = never>(
  question: string,
  answer: Value,
  givens: readonly Value[],
  guesses?: Draft<Shortcut>["guesses"],
): Draft<Shortcut | "copy"> {
  const expected = String(answer);
  const numbers: readonly string[] = question.match(expected.startsWith("-") ? /-?\d+/g : /\d+/g) ?? [];
  const copy = numbers.includes(expected) ? expected : numbers.at(-1);
  const all = { ...guesses, copy } as Draft<Shortcut | "copy">["guesses"];
  return { question, expected, output_type: "number", key: keyOf(givens), guesses: all };
}
