import type { Random } from "../../../../core/random.js";
import type { Family } from "../../../family.js";
import { numberProblem } from "../../number-problem.js";
import { letter } from "../../wording.js";

/** A choice of items, as a bit set, with its totals. */
type Load = { items: number; count: number; weight: number; value: number };

type Condition = { text: string; allows(load: Load): boolean };

function drawCondition(random: Random, size: number): Condition {
  const [a, b] = random.sample([...Array(size).keys()], 2) as [number, number];
  const has = (load: Load, item: number): boolean => (load.items & (1 << item)) !== 0;
  const most = random.int(3, 4);
  return random.pick<Condition>([
    { text: "", allows: () => true },
    { text: ` At most ${most} items may be taken.`, allows: (load) => load.count <= most },
    {
      text: ` ${letter(a)} and ${letter(b)} cannot both be taken.`,
      allows: (load) => !(has(load, a) && has(load, b)),
    },
    {
      text: ` ${letter(a)} can be taken only with ${letter(b)}.`,
      allows: (load) => !has(load, a) || has(load, b),
    },
  ]);
}

export const knapsack: Family = {
  name: "knapsack",
  difficulty: "hard",
  task_type: "reasoning",
  description:
    "Choose items for the most value within a weight, or the least weight for a value, under a rule.",
  generate(random) {
    const items = Array.from({ length: random.int(7, 9) }, () => {
      const weight = random.int(8, 60);
      // Value follows weight, which is what makes a greedy choice fail.
      return { weight, value: weight * 2 + random.int(-10, 40) };
    });
    const loads: Load[] = [{ items: 0, count: 0, weight: 0, value: 0 }];
    for (const [index, { weight, value }] of items.entries()) {
      for (const load of loads.slice()) {
        loads.push({
          items: load.items | (1 << index),
          count: load.count + 1,
          weight: load.weight + weight,
          value: load.value + value,
        });
      }
    }
    const condition = drawCondition(random, items.length);
    const allowed = loads.filter(condition.allows);
    const forValue = random.chance(0.6);
    const bound = forValue ? random.int(70, 160) : random.int(200, 420);
    const best = forValue
      ? Math.max(...allowed.filter((load) => load.weight <= bound).map((load) => load.value))
      : Math.min(...allowed.filter((load) => load.value >= bound).map((load) => load.weight));
    if (!Number.isFinite(best)) return undefined;

    const table = items
      .map(({ weight, value }, index) => `${letter(index)} (${weight}, ${value})`)
      .join(", ");
    const goal = forValue
      ? `greatest total value with a total weight of at most ${bound}`
      : `least total weight with a total value of at least ${bound}`;
    const question = `There is one of each of these items, with its (weight, value): ${table}.${condition.text} What is the ${goal}?`;
    return numberProblem(
      question,
      best,
      items.flatMap(({ weight, value }) => [weight, value]),
    );
  },
};
