import type { Family } from "../../../family.js";
import { numberProblem } from "../../number-problem.js";
import { letter, listed } from "../../wording.js";

/** A move on two boxes that hold `a` and `b` coins: its text, what they then hold, and its number if any. */
type Move = (
  from: string,
  to: string,
  a: number,
  b: number,
  count: number,
) => [string, number, number, number?];

const MOVES: readonly Move[] = [
  (from, to, a, b, count) => [`Move ${count} from ${from} to ${to}.`, a - count, b + count, count],
  (from, to, a, b) => [`Swap the contents of ${from} and ${to}.`, b, a],
  (from, to, a, b) => [`Move half of ${from}, rounded down, to ${to}.`, a - (a >> 1), b + (a >> 1)],
  (from, to, a, b) => [`Add to ${to} as many new coins as ${from} holds.`, a, a + b],
  (from, to, a, b, count) => {
    const text = `If ${from} holds more than ${to}, remove ${count} from ${from}; otherwise add ${count} to ${to}.`;
    return a > b ? [text, a - count, b, count] : [text, a, b + count, count];
  },
];

export const stateTracking: Family = {
  name: "state_tracking",
  difficulty: "medium",
  task_type: "reasoning",
  description: "Keep track of coins in boxes through moves, swaps and conditions.",
  generate(random) {
    const boxes = Array.from({ length: random.int(3, 4) }, () => random.int(10, 99));
    const givens = [...boxes];
    const sentences = [`Boxes ${listed(boxes.map((_, i) => letter(i)))} hold ${listed(boxes)} coins.`];
    let last = 0;
    for (let left = random.int(5, 8); left > 0; left--) {
      const [i, j] = random.sample([...boxes.keys()], 2) as [number, number];
      const move = random.pick(MOVES);
      const [text, a, b, count] = move(
        letter(i),
        letter(j),
        boxes[i] as number,
        boxes[j] as number,
        random.int(2, 19),
      );
      if (a < 0) return undefined;
      [boxes[i], boxes[j], last] = [a, b, j];
      sentences.push(text);
      if (count) givens.push(count);
    }
    const question = `${sentences.join(" ")} How many coins does ${letter(last)} hold now?`;
    return numberProblem(question, boxes[last] as number, givens);
  },
};
