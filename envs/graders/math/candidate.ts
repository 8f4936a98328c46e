// Reads a policy's answer.

import { type Answer, answerOf } from "./parse/answer.js";
import { parse } from "./parse/statements.js";
import { Unreadable, variablesOf } from "./tree.js";

/** A name in any notation, such as `S_{\triangle ABC} =` or `P(X = 2) =`. Its numbers are all indices or arguments. */
const LABEL =
  /^(?:[^\d=:<>≤≥≠,()_\\]|\\(?!ne|not|[lg]e|pm|mp)|_\{[^{}]*\}|_(?!\{[^{}]*\})|(?<=[\p{L}}] ?)\([^()]*\))*[=:]/u;

/** `wanted` and its text `expected` settle the readings that the candidate leaves open. Throws `Unreadable`. */
export function candidateAnswer(latex: string, wanted: Answer, expected: string, question: string): Answer {
  const setting = {
    question,
    expected,
    variables: variablesOf(wanted.whole),
    wantsList: wanted.items.length > 1,
  };
  try {
    return answerOf(parse(latex, setting), true);
  } catch (error) {
    const label = error instanceof Unreadable ? LABEL.exec(latex.slice(0, 80))?.[0] : undefined;
    if (label === undefined) throw error;
    return answerOf(parse(latex.slice(label.length).trim(), setting), true);
  }
}
