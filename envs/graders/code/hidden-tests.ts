import { GymError } from "../../core/errors.js";
import { parseLiteral, sameLiteral } from "../../sandbox/literals/literal.js";
import type { Failure, Sandbox } from "../../sandbox/sandbox.js";
import type { Verdict } from "../verdict.js";
import { programReadings } from "./readings.js";
import type { TestsGrader } from "./schema.js";

const PARTIAL_CREDIT = 0.8;
/** Cases run at a time. It is fixed because the score depends on it when a run is cut short. */
const WAVE = 4;
/** After this many time-outs the cases left count as failed, so an endless loop costs seconds. */
const MAX_TIMEOUTS = 3;

type Result = "passed" | "wrong" | "skipped" | Failure["kind"];

// Never the failure's own message: the answer's code writes it, and can put a hidden input there.
const CAUSES: Partial<Record<Result, string>> = {
  wrong: "gave a wrong result",
  not_plain: "returned something other than plain data",
  too_large: "gave too large a result",
  timeout: "ran out of time",
  memory: "ran out of memory",
  no_entry: "did not find the function",
  skipped: "did not run after repeated time-outs",
};

export function testsFault({ cases }: TestsGrader): string | undefined {
  const index = cases.findIndex(({ output }) => parseLiteral(output) === undefined);
  return index < 0 ? undefined : `cases.${index}.output is not a Python literal; a string needs its quotes`;
}

export async function gradeTests(grader: TestsGrader, answer: string, sandbox: Sandbox): Promise<Verdict> {
  const { entry = "f", cases } = grader;
  const fault = testsFault(grader);
  if (fault) throw new GymError("GRADER_FAILED", `The hidden tests are broken: ${fault}`);
  const program = await chooseProgram(answer, entry, sandbox);
  if (typeof program !== "string") return program;

  const results: Result[] = [];
  while (results.length < cases.length && results.filter((r) => r === "timeout").length < MAX_TIMEOUTS) {
    const wave = cases.slice(results.length, results.length + WAVE).map(async ({ input, output }, offset) => {
      const index = results.length + offset;
      const outcome = await sandbox.call({ program, entry, input });
      if (outcome.kind === "value") return sameLiteral(outcome.literal, output) ? "passed" : "wrong";
      await checkInput(input, index, sandbox);
      return outcome.kind;
    });
    results.push(...(await Promise.all(wave)));
  }
  return summarize(cases.map((_, index) => results[index] ?? "skipped"));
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
  throw new GymError(
    "GRADER_FAILED",
    `The hidden tests are broken: cases.${index}.input is not a Python argument list (${outcome.kind})`,
  );
}

function summarize(results: readonly Result[]): Verdict {
  const passed = results.filter((result) => result === "passed").length;
  if (passed === results.length) return { score: 1, reason: "All hidden tests passed." };
  const causes = results.filter((r) => r !== "passed").map((r) => CAUSES[r] ?? "raised an error");
  const counts = [...new Set(causes)].sort().map((c) => `${causes.filter((x) => x === c).length} ${c}`);
  return {
    score: (PARTIAL_CREDIT * passed) / results.length,
    reason: `${passed} of ${results.length} hidden tests passed; ${counts.join(", ")}.`,
  };
}
