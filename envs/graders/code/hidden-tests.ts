// The `tests` grader of `selfevo-v1`, whose verdicts and reasons stand in stored records.

import { parseLiteral, sameLiteral } from "../../sandbox/literals/literal.js";
import type { Sandbox } from "../../sandbox/sandbox.js";
import type { GradeContext, Verdict } from "../verdict.js";
import { brokenTests, type Case, runCases } from "./cases.js";
import { MAX_READ_CHARS } from "./expectations.js";
import { programReadings } from "./readings.js";
import { countedShare, firstFailure, MAX_TIMEOUTS, type Result } from "./results.js";
import type { TestsGrader } from "./schema.js";

/** Cases run at a time. It is fixed because the score depends on it when a run is cut short. */
const WAVE = 4;
/** A result may be this many times as long as an equal expected output: `[False, False]` and `[0,0]`. */
const SPELLING = 8;

export async function gradeReleasedTests(
  grader: TestsGrader,
  answer: string,
  context: GradeContext,
): Promise<Verdict> {
  const { entry = "f", cases } = grader;
  const { sandbox, partialCredit = true } = context;
  const program = await chooseProgram(answer, entry, sandbox);
  if (typeof program !== "string") return program;

  const results: Result[] = [];
  let timeouts = 0;
  while (results.length < cases.length && timeouts < MAX_TIMEOUTS) {
    const wave = await Promise.all(
      cases
        .slice(results.length, results.length + WAVE)
        .map((each, offset) => runCase(program, entry, each, results.length + offset, sandbox)),
    );
    const failure = wave.find((result) => result !== "passed");
    if (failure && !partialCredit) return firstFailure(failure);
    timeouts += wave.filter((result) => result === "timeout").length;
    results.push(...wave);
  }
  return countedShare(cases.map((_, index) => results[index] ?? "skipped"));
}

async function runCase(
  program: string,
  entry: string,
  each: Case,
  index: number,
  sandbox: Sandbox,
): Promise<Result> {
  const { input, output } = each;
  const { limits } = sandbox.info;
  if (Math.max(input.length, output.length) <= MAX_READ_CHARS) {
    const outcome = await sandbox.call({ program, entry, input });
    if (outcome.kind === "value") return sameLiteral(outcome.literal, output) ? "passed" : "wrong";
    await checkInput(input, index, sandbox);
    if (outcome.kind !== "too_large" || SPELLING * output.length < limits.output_bytes) return outcome.kind;
  }
  // The case is past the limits of a plain call, so it gets limits that follow its size.
  const comparison = { form: "literal", relative: 0, absolute: 0 } as const;
  const suite = { cases: [each], comparison, cpuSeconds: limits.cpu_seconds, stopsAtFailure: true };
  const { loaded, results } = await runCases({ readings: [program], entry }, suite, sandbox);
  return results[0] ?? loaded.kind;
}

async function chooseProgram(answer: string, entry: string, sandbox: Sandbox): Promise<string | Verdict> {
  // A reading with a fence at the start of a line is rarely code, so it is tried last.
  const fenced = (program: string): number => Number(/^```/m.test(program));
  let reason: string | undefined;
  for (const program of programReadings(answer, entry).sort((a, b) => fenced(a) - fenced(b))) {
    const inspection = await sandbox.inspect(program);
    if (inspection.kind === "program") return program;
    reason ??= `The code does not parse: ${inspection.message}`;
  }
  return { score: 0, reason: reason ?? `The answer holds no Python code that defines ${entry}.` };
}

/** Tells a case that no code could pass from a failure of the answer. */
async function checkInput(input: string, index: number, sandbox: Sandbox): Promise<void> {
  if (parseLiteral(`[${input}]`) !== undefined) return;
  const outcome = await sandbox.call({ program: "def f(*args, **named):\n    return 0", input });
  if (outcome.kind === "value") return;
  throw brokenTests(`cases.${index}.input is not a Python argument list (${outcome.kind})`);
}
