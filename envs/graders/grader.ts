import { SOLVED_SCORE } from "../core/environment.js";
import { GymError } from "../core/errors.js";
import { gradeTests, testsFault } from "./code/hidden-tests.js";
import { gradeFuzzy } from "./prose/fuzzy.js";
import { gradeNumeric, isNumber, targetOf } from "./prose/numeric.js";
import { gradeRules, rulesFault } from "./rules.js";
import type { CompositeGrader, Grader } from "./schema.js";
import { gradeScript, userVerdict } from "./script.js";
import type { GradeContext, PartVerdict, Verdict } from "./verdict.js";

export { type Grader, graderSchema } from "./schema.js";
export type { GradeContext, Verdict } from "./verdict.js";

/** Scores an answer. A grader that is broken throws `GRADER_FAILED`; it never gives a score. */
export async function grade(grader: Grader, answer: string, context: GradeContext): Promise<Verdict> {
  switch (grader.type) {
    case "numeric":
      return gradeNumeric(grader, answer, grader.expected ?? context.expected ?? "", questionOf(context));
    case "fuzzy":
      return gradeFuzzy(grader, answer, grader.expected ?? context.expected ?? "", questionOf(context));
    case "tests":
      return gradeTests(grader, answer, context.sandbox);
    case "rules":
      return gradeRules(grader, answer, context.sandbox);
    case "script":
      return gradeScript(grader, answer, context);
    case "composite":
      return gradeComposite(grader, answer, context);
    case "external":
      return userVerdict(context.outside.verdict(answer), "The caller's grader");
  }
}

function questionOf({ row }: GradeContext): string {
  return typeof row?.question === "string" ? row.question : "";
}

async function gradeComposite(
  grader: CompositeGrader,
  answer: string,
  context: GradeContext,
): Promise<Verdict> {
  const parts: PartVerdict[] = [];
  const shut: string[] = [];
  let earned = 0;
  let total = 0;
  for (const { name: given, weight = 1, gate, grader: inner } of grader.parts) {
    const name = given ?? `${inner.type} ${parts.length + 1}`;
    const verdict = await grade(inner, answer, context);
    parts.push({ name, ...verdict });
    if (gate && verdict.score < SOLVED_SCORE) shut.push(name);
    earned += weight * verdict.score;
    total += weight;
  }
  const reasons = parts.map((part) => `${part.name} (${Number(part.score.toFixed(3))}): ${part.reason}`);
  if (shut.length > 0) reasons.unshift(`The score is 0 because a required part failed: ${shut.join(", ")}.`);
  // Rounded, so that weights such as 0.6 and 0.3 reach 0.9.
  const score = shut.length > 0 ? 0 : Number((earned / total).toFixed(12));
  return { score, reason: reasons.join(" "), parts };
}

/** Throws `INVALID_OPTIONS` for a grader that fits the schema and still cannot score any answer. */
export function checkGrader(grader: Grader, expected?: string): void {
  const fault = faultOf(grader, expected);
  if (fault) throw new GymError("INVALID_OPTIONS", `grader: ${fault}`);
}

function faultOf(grader: Grader, taskExpected: string | undefined): string | undefined {
  switch (grader.type) {
    case "numeric":
    case "fuzzy": {
      const expected = grader.expected ?? taskExpected;
      if (!expected?.trim()) return `a ${grader.type} grader needs "expected", in the task or in the grader`;
      if (grader.type === "fuzzy") {
        return grader.aliases?.some((alias) => !alias.trim()) ? "an alias is empty; remove it" : undefined;
      }
      if (isNumber(expected) || targetOf(expected)) return undefined;
      return `"expected" is not a number; write it as 42, -0.5, 3/4 or 35%, or use a fuzzy grader`;
    }
    case "tests":
      return testsFault(grader);
    case "rules":
      return rulesFault(grader);
    case "composite":
      for (const [index, part] of grader.parts.entries()) {
        const fault = faultOf(part.grader, taskExpected);
        if (fault) return `parts.${index}: ${fault}`;
      }
      return grader.parts.every((part) => part.weight === 0) ? "give some part a weight above 0" : undefined;
    case "script":
    case "external":
      return undefined;
  }
}
