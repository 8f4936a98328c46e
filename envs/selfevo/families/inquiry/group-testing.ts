import { z } from "zod";
import { levelled } from "../levelled.js";
import { ascending } from "../list-answer.js";
import { range } from "../numbers.js";
import { allowance, checkNumbers, FULL_SIZE_FROM, halvings, queryTool } from "./inquiry.js";
import { badSelection, holds, type Selection, selectionSchema, spansOf } from "./selection.js";

type Samples = { count: number; infected: number[] };

/** The infected samples and the most samples of levels 0 to 9. */
const FIRST_SICK = [1, 1, 1, 2, 2, 3, 3, 4, 4, 5];
const FIRST_COUNTS = [8, 16, 64, 32, 128, 64, 256, 128, 256, 256];

const testPool = queryTool<{ samples: Selection }, Samples>({
  name: "test_pool",
  description: 'Mixes samples, written like "1-4, 9", and says whether at least one of them is infected.',
  input: z.object({ samples: selectionSchema }),
  answer({ samples }, { count, infected }) {
    const pool = spansOf(samples, count);
    if (!pool) return badSelection(count);
    return infected.some((sample) => holds(pool, sample)) ? "Positive." : "Negative.";
  },
});

/** A binary search for each is enough below level 10. From there it is the worst case of Hwang's splitting. */
function testsFor(count: number, infected: number, level: number): number {
  if (level < FULL_SIZE_FROM) return infected * halvings(count);
  const rest = count - infected + 1;
  const power = halvings(Math.floor(rest / infected) + 1) - 1;
  return (power + 2) * infected + Math.floor(rest / 2 ** power) - infected - 1;
}

export const groupTesting = levelled({
  name: "group_testing",
  task_type: "reasoning",
  description: "Find the few infected samples among many, by testing pools of them.",
  max_level: 30,
  tools: [testPool],
  shortcuts: { one_by_one: "test single samples, then guess" },
  check: checkNumbers("any order", "sample"),
  generate(random, level) {
    const sick = FIRST_SICK[level] ?? 2 + Math.floor((level - 1) / 2);
    const most = FIRST_COUNTS[level];
    const count = most ? random.int(0.75 * most, most) : random.int(40, 60) + 30 * level;
    const infected = ascending(random.sample(range(count), sick)).map((index) => index + 1);
    // These stand in the question. Among level 0's few samples, barring them would point to the answer.
    if (level > 0 && sick === 1 && (infected[0] === 1 || infected[0] === count)) return undefined;
    const [amount, form] =
      sick === 1
        ? ["one is", "the number of the infected sample"]
        : [`${sick} are`, "the numbers of the infected samples, separated by commas"];
    return {
      question:
        `A lab has ${count} samples, numbered 1 to ${count}. Exactly ${amount} infected. ` +
        `Use the test_pool tool to find which. Answer with ${form}.`,
      expected: infected.join(", "),
      hidden: { count, infected },
      key: [count, infected],
      ...allowance(testsFor(count, sick, level)),
    };
  },
});
