import type { Random } from "../../../../core/random.js";
import type { Family } from "../../../family.js";
import { numberProblem } from "../../number-problem.js";

const GOODS = ["candles", "notebooks", "lemons", "tiles", "stamps", "bolts", "mugs", "seedlings"];
const OWNERS = ["shop", "warehouse", "market stall", "cooperative"];

type Event = { text: string; stock: number; givens: number[] };

/** Each gives what happens to a stock, or nothing when the result would not be whole. */
const EVENTS: readonly ((random: Random, stock: number) => Event | undefined)[] = [
  (random, stock) => {
    const [crates, each] = [random.int(2, 12), random.int(4, 25)];
    return {
      text: `receives ${crates} crates of ${each} each`,
      stock: stock + crates * each,
      givens: [crates, each],
    };
  },
  (random, stock) => {
    const sold = random.int(2, Math.max(2, stock >> 1));
    return { text: `sells ${sold}`, stock: stock - sold, givens: [sold] };
  },
  (random, stock) => {
    const parts = random.pick([2, 3, 4, 5, 6]);
    if (stock % parts !== 0) return undefined;
    return { text: `gives away 1/${parts} of what it has`, stock: stock - stock / parts, givens: [parts] };
  },
  (random, stock) => {
    const percent = random.pick([10, 20, 25, 40, 50, 75]);
    if ((stock * percent) % 100 !== 0) return undefined;
    return {
      text: `increases its stock by ${percent}%`,
      stock: stock + (stock * percent) / 100,
      givens: [percent],
    };
  },
  (random, stock) => {
    const [each, days] = [random.int(2, 9), random.int(2, 7)];
    return { text: `uses ${each} a day for ${days} days`, stock: stock - each * days, givens: [each, days] };
  },
];

export const wordProblem: Family = {
  name: "word_problem",
  difficulty: "medium",
  task_type: "math",
  description: "Follow a stock through three to five changes, past a figure that does not matter.",
  generate(random) {
    const [goods, other] = random.sample(GOODS, 2);
    let stock = random.int(40, 400);
    const givens = [stock];
    const aside = random.chance(0.5) ? ` It also has ${random.int(5, 300)} ${other}.` : "";
    const sentences = [
      `A ${random.pick(OWNERS)} has ${stock} ${goods}.${aside} This happens to the ${goods}, in order:`,
    ];
    for (let left = random.int(3, 5); left > 0; ) {
      const event = random.pick(EVENTS)(random, stock);
      if (!event || event.stock < 12) continue;
      sentences.push(`It ${event.text}.`);
      givens.push(...event.givens);
      stock = event.stock;
      left--;
    }
    const story = sentences.join(" ");
    const size = random.int(3, 9);
    switch (random.int(0, 2)) {
      case 0:
        return numberProblem(`${story} How many ${goods} does it have now?`, stock, givens);
      case 1:
        return numberProblem(
          `${story} How many coins are they now worth, at ${size} coins each?`,
          stock * size,
          givens,
        );
      default:
        return numberProblem(
          `${story} How many full packs of ${size} can it now make?`,
          Math.floor(stock / size),
          givens,
        );
    }
  },
};
