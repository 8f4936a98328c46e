import type { Document } from "../../../../tools/search/documents.js";
import type { Family } from "../../../family.js";
import { numberProblem } from "../../number-problem.js";
import { listed } from "../../wording.js";
import { factProblem, inventedNames } from "../reasoning/fact-problem.js";

const PARTS = 4;

/** `givens` are the numbers that its totals rest on. */
type Item = { name: string; price: number; grams: number; givens: number[] };

export const assembly: Family = {
  name: "assembly",
  difficulty: "hard",
  task_type: "math",
  description: "Total the cost or weight of an invented machine by looking up its parts, and theirs in turn.",
  needs_search: true,
  generate(random) {
    const names = inventedNames(random, PARTS + random.int(3, 4));
    const byPrice = random.chance(0.6);
    const facts: Document[] = [];
    const items: Item[] = [];
    for (const name of names.slice(0, PARTS)) {
      const [price, grams] = [random.int(3, 90), random.int(5, 200)];
      items.push({ name, price, grams, givens: [byPrice ? price : grams] });
      facts.push({ title: name, text: `It costs ${price} coins and weighs ${grams} grams.` });
      if (random.chance(0.6))
        facts.push({ title: name, text: `Last year it cost ${price + random.int(1, 20)} coins.` });
    }
    for (const name of names.slice(PARTS)) {
      // Each assembly holds the item before it, which makes the last one deep.
      const inside = [items.at(-1) as Item, ...random.sample(items.slice(0, -1), random.int(1, 2))];
      const uses = random.shuffle(inside).map((item) => ({ item, count: random.int(2, 6) }));
      const fee = random.chance(0.5) ? random.int(5, 60) : 0;
      const total = (field: "price" | "grams"): number =>
        uses.reduce((sum, { item, count }) => sum + count * item[field], 0);
      const givens = [
        ...(byPrice && fee ? [fee] : []),
        ...uses.flatMap(({ item, count }) => [count, ...item.givens]),
      ];
      items.push({ name, price: total("price") + fee, grams: total("grams"), givens });
      const recipe = `It is made of ${listed(uses.map(({ item, count }) => `${count} ${item.name}`))}.`;
      facts.push({ title: name, text: fee ? `${recipe} Putting one together adds ${fee} coins.` : recipe });
    }
    const { name, price, grams, givens } = items.at(-1) as Item;
    const units = random.int(1, 9);
    const subject = units > 1 ? `do ${units} ${name} machines` : `does one ${name} machine`;
    const question = byPrice
      ? `How many coins ${subject} cost to make today?`
      : `How many grams ${subject} weigh?`;
    return factProblem(
      random,
      numberProblem(question, units * (byPrice ? price : grams), givens),
      facts,
      false,
    );
  },
};
