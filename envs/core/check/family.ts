import { differences } from "../json.js";
import { Random } from "../random.js";

/** As much of a task family as can be checked without playing it. */
export interface CheckedFamily {
  readonly name: string;
  generate(random: Random): object | undefined;
}

const SEEDS = 200;

/** Says what is wrong with a task family and how to mend it, or nothing when it is sound. */
export function familyFault(family: CheckedFamily): string | undefined {
  const keys = new Set<string>();
  for (let seed = 0; seed < SEEDS; seed++) {
    const problem = family.generate(new Random(seed));
    if (problem === undefined) continue;
    const { question, expected, grader, key = question } = (problem ?? {}) as Record<string, unknown>;
    if (typeof question !== "string" || (expected ?? grader) === undefined) {
      return `seed ${seed}: generate gave no problem; return { question, expected } or { question, grader }, not a promise`;
    }
    // Copied first, in case the next call changes the same object.
    const place = differences(JSON.parse(JSON.stringify(problem)), family.generate(new Random(seed)))[0]
      ?.path;
    if (place !== undefined) {
      return `seed ${seed}: two draws differ in ${place || "all"}; draw only from \`random\`, never from Math.random, the clock or a counter`;
    }
    keys.add(JSON.stringify(key));
  }
  if (keys.size >= SEEDS / 10) return undefined;
  return `${SEEDS} seeds gave only ${keys.size} different problems, too few to split into train and test; vary them more`;
}
