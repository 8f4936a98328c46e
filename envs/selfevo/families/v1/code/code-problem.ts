import type { Json } from "../../../../core/json.js";
import type { Random } from "../../../../core/random.js";
import { toLiteral } from "../../../../sandbox/literals/literal.js";
import type { Problem } from "../../../family.js";

/** A function of one argument that a policy is asked to write. */
export interface Exercise<Input extends Json> {
  readonly question: string;
  solve(input: Input): Json;
  /** The same for the whole family. The outputs on them are the key, so equal functions share a split. */
  readonly probes: readonly Input[];
  readonly example: Input;
  readonly hidden: readonly Input[];
  /** Near misses, each of which some hidden test must catch. */
  readonly mistakes?: readonly ((input: Input) => Json)[];
}

/** No constant may pass more than this share of the hidden tests. */
const MAX_SAME_OUTPUT = 0.3;

/** A problem graded by hidden tests. It is rejected when the tests are too easy to pass by accident. */
export function codeProblem<Input extends Json>(exercise: Exercise<Input>): Problem | undefined {
  const { solve, example, hidden, mistakes = [] } = exercise;
  const outputs = hidden.map((input) => toLiteral(solve(input)));
  const limit = MAX_SAME_OUTPUT * hidden.length;
  if (outputs.some((output) => outputs.filter((other) => other === output).length > limit)) return undefined;
  const isCaught = (mistake: (input: Input) => Json): boolean =>
    hidden.some((input, index) => toLiteral(mistake(input)) !== outputs[index]);
  if (!mistakes.every(isCaught)) return undefined;

  const shown = toLiteral(example);
  const cases = hidden.map((input, index) => ({ input: toLiteral(input), output: outputs[index] as string }));
  if (cases.some(({ input }) => input === shown)) return undefined;
  if (cases.filter(({ input, output }) => input === output).length > limit) return undefined;
  return {
    question: `${exercise.question} For example, f(${shown}) is ${toLiteral(solve(example))}.`,
    grader: { type: "tests", cases },
    key: JSON.stringify(exercise.probes.map(solve)),
  };
}

export function integers(random: Random, length: number, min: number, max: number): number[] {
  const list: number[] = [];
  while (list.length < length) list.push(random.int(min, max));
  return list;
}
