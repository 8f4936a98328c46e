import { GymError } from "../../core/errors.js";
import type { GradeContext, Verdict } from "../verdict.js";
import { gradeTests, testsFault } from "./hidden-tests.js";
import { CODE_SCHEMAS, type CodeGrader } from "./schema.js";

const TYPES = new Set<string>(CODE_SCHEMAS.map((schema) => schema.shape.type.value));

export function isCodeGrader(grader: { readonly type: string }): grader is CodeGrader {
  return TYPES.has(grader.type);
}

/** Finds the program in a reply, and runs it against the hidden tests. */
export function gradeCode(grader: CodeGrader, reply: string, context: GradeContext): Promise<Verdict> {
  if (grader.type !== "tests") throw new GymError("GRADER_FAILED", `The ${grader.type} grader cannot run.`);
  return gradeTests(grader, reply, context.sandbox);
}

/** Why the grader could score no answer, if that is so. */
export function codeFault(grader: CodeGrader): string | undefined {
  return grader.type === "tests" ? testsFault(grader) : undefined;
}

/** The question, with whatever else the model must see to write code that fits the tests. */
export function codeQuestion(_grader: CodeGrader, question: string): string {
  return question;
}

/** Tells the model where to put its code. */
export function codeInstruction(_grader: CodeGrader): string {
  return "Put the whole Python code in one ```python fence.";
}
