import { z } from "zod";
import { levelled } from "../levelled.js";
import { allowance, checkNumbers, queryTool, refusal } from "./inquiry.js";
import { badSelection, holds, type Selection, selectionSchema, sizeOf, spansOf } from "./selection.js";

type Coins = { count: number; fake: number; heavy: boolean };

/** From this level the question does not say whether the fake is heavy or light. */
const UNTOLD_FROM = 6;

const weigh = queryTool<{ left: Selection; right: Selection }, Coins>({
  name: "weigh",
  description:
    'Puts as many coins on the left pan as on the right, each side written like "1-4, 9", and says which is heavier.',
  input: z.object({ left: selectionSchema, right: selectionSchema }),
  answer(pans, { count, fake, heavy }) {
    const [left, right] = [spansOf(pans.left, count), spansOf(pans.right, count)];
    if (!left || !right || !spansOf(`${pans.left},${pans.right}`, count)) return badSelection(count);
    if (sizeOf(left) !== sizeOf(right)) {
      return refusal(`The pans need equal numbers of coins, not ${sizeOf(left)} and ${sizeOf(right)}.`);
    }
    if (!holds(left, fake) && !holds(right, fake)) return "The pans balance.";
    return `The ${holds(left, fake) === heavy ? "left" : "right"} pan is heavier.`;
  },
});

/** From nine weighings, halving and then guessing pays less than one time in ten. */
function weighingsAt(level: number): number {
  return level < UNTOLD_FROM ? 2 + level : 9 + Math.floor((level - UNTOLD_FROM) / 9);
}

export const oddCoin = levelled({
  name: "odd_coin",
  task_type: "reasoning",
  description: "Find the one fake coin with a balance, in as few weighings as can always do it.",
  max_level: 30,
  tools: [weigh],
  shortcuts: {
    one_by_one: "weigh one coin against one, then guess",
    halving: "weigh half against half, then guess",
  },
  check: checkNumbers("in order", "coin"),
  generate(random, level) {
    const [weighings, told] = [weighingsAt(level), level < UNTOLD_FROM];
    const most = told ? 3 ** weighings : (3 ** weighings - 3) / 2;
    const count = random.int(level === 0 ? 3 : Math.ceil(most * (0.8 + level / 160)), most);
    const hidden: Coins = { count, fake: random.int(1, count), heavy: random.chance(0.5) };
    const weight = told ? (hidden.heavy ? "heavier" : "lighter") : "either heavier or lighter";
    return {
      question:
        `There are ${count} coins, numbered 1 to ${count}. One is fake, and is ${weight} than the others, ` +
        "which all weigh the same. Use the weigh tool to find it. Answer with the number of the fake coin.",
      expected: String(hidden.fake),
      hidden,
      key: [count, hidden.fake],
      ...allowance(weighings),
    };
  },
});
