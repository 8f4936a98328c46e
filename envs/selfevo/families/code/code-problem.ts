import type { Json } from "../../../core/json.js";
import type { Random } from "../../../core/random.js";
import { toLiteral } from "../../../sandbox/literals/literal.js";
import type { Problem } from "../../family.js";
import { range } from "../numbers.js";

export type Case = { readonly input: string; readonly output: string };

type Test<Input> = { readonly given: Input; readonly output: string };

/** A function of one argument that a policy is asked to write. */
export interface Exercise<Input extends Json> {
  readonly question: string;
  solve(input: Input): Json;
  /** The same for the whole family. The outputs on them are the key, so equal functions share a split. */
  readonly probes: readonly Input[];
  readonly example: Input;
  readonly tests: readonly Input[];
  /** Programs with an ordinary bug. For each that passes `tests`, one of `more` that it fails is added. */
  readonly nearMisses?: { readonly programs: readonly ((input: Input) => Json)[]; more(): Input };
  /** Tests that a slow program cannot finish. Their outputs must be hard to guess, so never 0 for lack of cases. */
  large?(): readonly Case[];
}

/** No constant may pass more than this share of the tests, and nor may handing the input back. */
const MAX_FREE_SHARE = 0.4;
const MAX_TRIES = 30;

/** A problem graded by hidden tests. It is rejected when they are easy to pass, or miss a near miss. */
export function codeProblem<Input extends Json>(exercise: Exercise<Input>): Problem | undefined {
  const { solve, example } = exercise;
  const tests = testsOf(exercise);
  if (!tests) return undefined;
  const outputs = new Map(tests.map(({ given, output }) => [toLiteral(given), output]));
  const shown = toLiteral(example);
  if (outputs.has(shown)) return undefined;

  const cases = [...outputs].map(([input, output]) => ({ input, output }));
  const isFree = (passes: (test: Case) => boolean): boolean =>
    cases.filter(passes).length > MAX_FREE_SHARE * cases.length;
  if (isFree(({ input, output }) => input === output)) return undefined;
  if (cases.some(({ output }) => isFree((other) => other.output === output))) return undefined;
  let grader: Problem["grader"];
  return {
    question: `${exercise.question}\nFor example, f(${shown}) is ${toLiteral(solve(example))}.`,
    // Large tests take milliseconds, which a draw that falls in the other split is spared.
    get grader() {
      grader ??= { type: "tests", cases: [...cases, ...(exercise.large?.() ?? [])] };
      return grader;
    },
    key: JSON.stringify(exercise.probes.map((probe) => solve(probe))),
  };
}

function testsOf<Input extends Json>(exercise: Exercise<Input>): Test<Input>[] | undefined {
  const { solve, nearMisses } = exercise;
  const testOf = (given: Input): Test<Input> => ({ given, output: toLiteral(solve(given)) });
  const tests = exercise.tests.map(testOf);
  if (!nearMisses) return tests;
  for (const program of nearMisses.programs) {
    const catches = ({ given, output }: Test<Input>): boolean => toLiteral(program(given)) !== output;
    if (tests.some(catches)) continue;
    let test = testOf(nearMisses.more());
    for (let tries = 1; !catches(test); tries++) {
      if (tries === MAX_TRIES) return undefined;
      test = testOf(nearMisses.more());
    }
    tests.push(test);
  }
  return tests;
}

export function integers(random: Random, length: number, min: number, max: number): number[] {
  return range(length).map(() => random.int(min, max));
}

export function bullets(rules: readonly string[]): string {
  return rules.map((rule) => `- ${rule}`).join("\n");
}
