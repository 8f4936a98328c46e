import { grade, graderSchema } from "../../../envs/graders/grader.js";
import { DEFAULT_RUN_LIMITS, type SandboxSettings } from "../../../envs/sandbox/sandbox.js";
import { useSandbox } from "../../sandbox/sandboxes.js";

export const fenced = (code: string): string => `\`\`\`python\n${code}\n\`\`\``;

/** Grades as `selfevo` does, in a sandbox that lives as long as the enclosing suite. */
export function useGrading(settings: SandboxSettings = {}) {
  const sandbox = useSandbox({ limits: DEFAULT_RUN_LIMITS, ...settings });
  const run = (grader, reply, context = {}) =>
    grade(graderSchema.parse(grader), reply, { sandbox: sandbox(), format: "marked", ...context });
  const score = async (grader, code, context = {}) => (await run(grader, fenced(code), context)).score;
  return { sandbox, run, score };
}

export const pairs = (...cases: string[][]) => cases.map(([input, output]) => ({ input, output }));
