import type { Document } from "../../../tools/search/documents.js";
import { inventedNames } from "../invented-names.js";
import { levelled } from "../levelled.js";
import { withFacts } from "../look-ups.js";
import { numberDraft } from "../number-draft.js";
import { listed } from "../wording.js";

/** Its cost, and what that comes to at last year's prices and without fees. */
type Item = { readonly name: string; readonly cost: bigint; readonly old: bigint; readonly bare: bigint };

export const assembly = levelled({
  name: "assembly",
  task_type: "math",
  description:
    "Total the cost of an invented machine by looking up its parts, and theirs in turn. Levels add depth.",
  needs_search: true,
  max_level: 40,
  shortcuts: {
    old_prices: "use last year's prices",
    no_fees: "leave out the cost of putting parts together",
  },
  generate(random, level) {
    const parts = 1 + Math.floor(level / 3);
    const names = inventedNames(random, 1 + level);
    const facts: Document[] = [];
    const items: Item[] = [];
    const unused: Item[] = [];
    for (const name of names.slice(0, parts)) {
      const cost = BigInt(random.int(2, 20 + 5 * level));
      const old = cost + BigInt(random.int(1, 20));
      const aside = level > 0 ? ` Last year it cost ${old} coins.` : "";
      facts.push({ title: name, text: `It costs ${cost} coins.${aside}` });
      items.push({ name, cost, old, bare: cost });
    }
    unused.push(...items.slice(0, -1));
    for (const name of names.slice(parts)) {
      // Each holds the item before it, which makes the last one deep, and every part is used somewhere.
      const inside = new Set([items.at(-1) as Item, unused.pop() ?? random.pick(items), random.pick(items)]);
      const uses = random.shuffle([...inside]).map((item) => ({ item, count: BigInt(random.int(2, 6)) }));
      const fee = BigInt(random.int(5, 60));
      const total = (field: "cost" | "old" | "bare"): bigint =>
        uses.reduce((sofar, { item, count }) => sofar + count * item[field], 0n);
      items.push({ name, cost: total("cost") + fee, old: total("old") + fee, bare: total("bare") });
      const recipe = listed(uses.map(({ item, count }) => `${count} ${item.name}`));
      facts.push({ title: name, text: `It is made of ${recipe}. Putting one together adds ${fee} coins.` });
    }
    const { name, cost, old, bare } = items.at(-1) as Item;
    const units = BigInt(random.int(2, 9));
    const question = `How many coins do ${units} ${name} machines cost today? Search for each name that you need.`;
    const guesses = level > 0 ? { old_prices: units * old, no_fees: units * bare } : {};
    const draft = numberDraft(question, units * cost, [units, ...items.map((item) => item.cost)], guesses);
    return withFacts(random, draft, facts, names.length);
  },
});
