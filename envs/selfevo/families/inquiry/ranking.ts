import { z } from "zod";
import { levelled } from "../levelled.js";
import { range, sum } from "../numbers.js";
import { allowance, checkNumbers, halvings, queryTool, refusal } from "./inquiry.js";

/** From the heaviest to the lightest. */
type Boxes = { order: number[] };

/** Below this level binary insertion fits the budget. From it, only merge insertion is sure to. */
const TIGHT_FROM = 20;

const compare = queryTool<{ a: number; b: number }, Boxes>({
  name: "compare",
  description: "Takes the numbers of two boxes, and says which is heavier.",
  input: z.object({ a: z.int(), b: z.int() }),
  answer({ a, b }, { order }) {
    if (a === b || !order.includes(a) || !order.includes(b)) {
      return refusal(`Give two different numbers from 1 to ${order.length}.`);
    }
    const [heavier, lighter] = order.indexOf(a) < order.indexOf(b) ? [a, b] : [b, a];
    return `Box ${heavier} is heavier than box ${lighter}.`;
  },
});

export const ranking = levelled({
  name: "ranking",
  task_type: "reasoning",
  description: "Sort boxes by weight with barely more comparisons than any method needs.",
  max_level: 30,
  tools: [compare],
  shortcuts: { all_pairs: "compare pair after pair, then order by wins" },
  check: checkNumbers("in order", "box"),
  generate(random, level) {
    const count =
      level === 0 ? random.int(3, 4) : Math.min(3 + level + Math.floor(level ** 2 / 16), 9 + level);
    const boxes = range(count).map((index) => index + 1);
    const order = random.shuffle(boxes);
    const costs = boxes.map((place) => halvings(level < TIGHT_FROM ? place : Math.ceil(0.75 * place)));
    return {
      question:
        `There are ${count} boxes, numbered 1 to ${count}, and no two weigh the same. Use the compare tool to ` +
        "sort them. Answer with the numbers of all the boxes from the heaviest to the lightest, separated by commas.",
      expected: order.join(", "),
      hidden: { order },
      key: order,
      ...allowance(sum(costs)),
    };
  },
});
