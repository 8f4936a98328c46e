import type { FuzzyGrader } from "./schema.js";
import { RIGHT, type Verdict, WRONG } from "./verdict.js";

export function gradeFuzzy(_grader: FuzzyGrader, answer: string, expected: string, _question = ""): Verdict {
  return answer.trim().toLowerCase() === expected.trim().toLowerCase() ? RIGHT : WRONG;
}
