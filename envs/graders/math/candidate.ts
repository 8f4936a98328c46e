// Reads a policy's answer.

import { type Answer, answerOf } from "./parse/answer.js";
import { parse } from "./parse/statements.js";
import type { MathFields } from "./schema.js";
import { Unreadable, variablesOf } from "./tree.js";

/** A name in any notation, such as `S_{\triangle ABC} =` or `P(X = 2) =`. Its numbers are all indices or arguments. */
const LABEL =
  /^(?:[^\d=:<>≤≥≠,()_\\]|\\(?!ne|not|[lg]e|pm|mp)|_\{[^{}]*\}|_(?!\{[^{}]*\})|(?<=[\p{L}}] ?)\([^()]*\))*[=:]/u;

/** The working before a result, as in `\frac{d}{dx}(x^2) =`. */
const OPERATION = /^(?:\\frac\{d(?:\^\{\d\})?[a-z]?\}\{d[a-z](?:\^\{\d\})?\}|\\int(?![a-z]))[^=,]*=/;

/** `wanted` and its text `expected` settle the readings that the candidate leaves open. Throws `Unreadable`. */
export function candidateAnswer(latex: string, wanted: Answer, expected: string, asked: MathFields): Answer {
  const setting = {
    asked,
    expected,
    variables: variablesOf(wanted.whole),
    wantsList: wanted.items.length > 1,
  };
  try {
    return answerOf(parse(latex.replace(OPERATION, ""), setting), true);
  } catch (error) {
    const label = error instanceof Unreadable ? LABEL.exec(latex.slice(0, 80))?.[0] : undefined;
    if (label === undefined) throw error;
    return answerOf(parse(latex.slice(label.length).trim(), setting), true);
  }
}
