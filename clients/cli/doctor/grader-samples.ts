import { type Grader, grade } from "../../../envs/graders/grader.js";
import type { Sandbox } from "../../../envs/sandbox/sandbox.js";
import { StepOutside } from "../../../server/episodes/step-outside.js";

type Sample<Type> = { grader: Extract<Grader, { type: Type }>; right: string; wrong: string };

const program = (code: string): string => `\`\`\`python\n${code}\n\`\`\``;
const doubling = {
  right: program("import fractions\ndef double(x):\n    return int(fractions.Fraction(2 * x))"),
  wrong: program("def double(x):\n    return x"),
};
const number = { right: "\\boxed{42}", wrong: "\\boxed{41}" };
const cases = [{ input: "21", output: "42" }];

/** `external` is the caller's own code. */
const SAMPLES: { [Type in Exclude<Grader["type"], "external">]: Sample<Type> } = {
  numeric: { grader: { type: "numeric", expected: "42" }, ...number },
  math: { grader: { type: "math", expected: "\\frac{84}{2}" }, ...number },
  fuzzy: { grader: { type: "fuzzy", expected: "Paris" }, right: "\\boxed{paris}", wrong: "\\boxed{Rome}" },
  choice: { grader: { type: "choice", expected: "B" }, right: "\\boxed{B}", wrong: "\\boxed{A}" },
  rules: { grader: { type: "rules", rules: [{ type: "pattern", pattern: "4[2-9]" }] }, ...number },
  tests: { grader: { type: "tests", entry: "double", cases }, ...doubling },
  asserts: { grader: { type: "asserts", entry: "double", code: "assert double(21) == 42" }, ...doubling },
  stdio: {
    grader: { type: "stdio", cases },
    right: program("import fileinput\nprint(2 * int(next(fileinput.input())))"),
    wrong: program("print(input())"),
  },
  script: {
    grader: { type: "script", source: "def grade(answer, row):\n    return '42' in answer" },
    ...number,
  },
  composite: {
    grader: { type: "composite", parts: [{ grader: { type: "math", expected: "42" } }] },
    ...number,
  },
};

/** Throws unless each kind of grader pays a right answer in full, and a wrong one nothing. */
export async function tryGraders(sandbox: Sandbox): Promise<string> {
  const context = { sandbox, choices: ["red", "blue"], outside: new StepOutside(undefined) };
  const faults: string[] = [];
  for (const [type, { grader, right, wrong }] of Object.entries(SAMPLES)) {
    const paid = await grade(grader, right, context);
    if (paid.score !== 1) faults.push(`${type} did not pay a right answer: ${paid.reason}`);
    if ((await grade(grader, wrong, context)).score !== 0) faults.push(`${type} paid a wrong answer`);
  }
  if (faults.length > 0) throw new Error(faults.join("\n"));
  return `${Object.keys(SAMPLES).join(", ")} each told a right answer from a wrong one`;
}
