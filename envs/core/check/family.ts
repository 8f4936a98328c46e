import { differences } from "../json.js";
import { Random } from "../random.js";

/** As much of a task family as can be checked without playing it. */
export interface CheckedFamily {
  readonly name: string;
  readonly max_level?: number;
  readonly check?: unknown;
  generate(random: Random, level: number): object | undefined;
}

const SEEDS = 200;
/** No difficulty draws a level past this. */
const TOP_LEVEL = 30;

/** Says what is wrong with a task family and how to mend it, or nothing when it is sound. */
export function familyFault(family: CheckedFamily): string | undefined {
  const keys = new Set<string>();
  for (let seed = 0; seed < SEEDS; seed++) {
    const level = seed % (Math.min(family.max_level ?? 0, TOP_LEVEL) + 1);
    const draw = (): object | undefined => family.generate(new Random(seed), level);
    const problem = draw();
    if (problem === undefined) continue;
    const { question, expected, grader, key = question } = (problem ?? {}) as Record<string, unknown>;
    if (typeof question !== "string" || (expected ?? grader ?? family.check) === undefined) {
      return `seed ${seed}: generate gave no problem; return { question, expected } or { question, grader }, not a promise`;
    }
    // Copied first, in case the next call changes the same object.
    const place = differences(JSON.parse(JSON.stringify(problem)), draw())[0]?.path;
    if (place !== undefined) {
      return `seed ${seed}: two draws differ in ${place || "all"}; draw only from \`random\`, never from Math.random, the clock or a counter`;
    }
    keys.add(JSON.stringify(key));
  }
  if (keys.size >= SEEDS / 10) return undefined;
  return `${SEEDS} seeds gave only ${keys.size} different problems, too few to split into train and test; vary them more`;
}
