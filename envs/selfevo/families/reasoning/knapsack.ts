import { levelled } from "../levelled.js";
import { COPY, numberDraft } from "../number-draft.js";
import { range, sum } from "../numbers.js";
import { label } from "../wording.js";

type Item = { readonly name: string; readonly weight: number; readonly value: number };

/** At most one item of a group may be taken. */
type Group = readonly Item[];

const RULE_LEVEL = 5;

const worth = (items: readonly Item[]): number => sum(items.map(({ value }) => value));

function bestLoad(groups: readonly Group[], capacity: number): Item[] {
  const tables = [new Int32Array(capacity + 1)];
  for (const group of groups) {
    const before = tables.at(-1) as Int32Array;
    const after = before.slice();
    for (const { weight, value } of group) {
      for (let room = weight; room <= capacity; room++) {
        after[room] = Math.max(after[room] as number, (before[room - weight] as number) + value);
      }
    }
    tables.push(after);
  }
  let room = capacity;
  return range(groups.length)
    .reverse()
    .flatMap((place) => {
      const [before, best] = [tables[place] as Int32Array, tables[place + 1]?.[room]];
      const item = groups[place]?.find(
        ({ weight, value }) => weight <= room && (before[room - weight] as number) + value === best,
      );
      room -= item?.weight ?? 0;
      return item ?? [];
    });
}

function greedy(groups: readonly Group[], capacity: number, rank: (item: Item) => number): number {
  const taken: Item[] = [];
  let room = capacity;
  for (const item of groups.flat().sort((a, b) => rank(b) - rank(a))) {
    const isBarred = groups.some(
      (group) => group.includes(item) && group.some((other) => taken.includes(other)),
    );
    if (item.weight > room || isBarred) continue;
    taken.push(item);
    room -= item.weight;
  }
  return worth(taken);
}

export const knapsack = levelled({
  name: "knapsack",
  task_type: "reasoning",
  description: "Pack the most value into a bag, where some items bar each other. Levels add items and rules.",
  max_level: 40,
  retries_from: 4,
  shortcuts: {
    by_ratio: "take the best value for its weight first",
    by_value: "take the most valuable first",
    skip_rule: "ignore one rule",
    ...COPY,
  },
  generate(random, level) {
    if (level === 0) {
      const [small, middle, large] = [random.int(1, 6), random.int(7, 12), random.int(13, 35)];
      const [a, b, c] = random.shuffle([small, middle, large]);
      const question = `Three items are worth ${a}, ${b} and ${c}. You can take two. What is the greatest total value?`;
      return numberDraft(question, middle + large, [small, middle, large]);
    }
    // Value follows weight closely, so that no item is plainly better than another.
    const items = range(3 + level).map((place): Item => {
      const weight = random.int(2 + level, 12 + 4 * level);
      return { name: label(place), weight, value: 8 * weight + random.int(0, 30 + 3 * level) };
    });
    const capacity = Math.round((sum(items.map(({ weight }) => weight)) * random.int(45, 60)) / 100);
    const grouped = (pairs: readonly Group[]): Group[] => [
      ...pairs,
      ...items.filter((item) => !pairs.some((pair) => pair.includes(item))).map((item) => [item]),
    ];
    const pairs: Group[] = [];
    let load = bestLoad(grouped(pairs), capacity);
    // Each rule bars two items of the best load so far, so that it changes the answer.
    while (level >= RULE_LEVEL && pairs.length <= Math.floor(level / 15)) {
      const pair = random.sample(
        load.filter((item) => !pairs.flat().includes(item)),
        2,
      );
      if (pair.length < 2) return undefined;
      pairs.push(pair);
      load = bestLoad(grouped(pairs), capacity);
    }
    const skipping = pairs.map((_, place) => worth(bestLoad(grouped(pairs.toSpliced(place, 1)), capacity)));
    const question = [
      `A bag holds a weight of at most ${capacity}. There is one of each item, given as (weight, value):`,
      `${items.map(({ name, weight, value }) => `${name} (${weight}, ${value})`).join(", ")}.`,
      ...pairs.map(([a, b]) => `You may not take both ${a?.name} and ${b?.name}.`),
      "What is the greatest total value that fits?",
    ].join(" ");
    const givens = items.map(({ weight, value }) => `${weight}/${value}`);
    return numberDraft(question, worth(load), givens, {
      by_ratio: greedy(grouped(pairs), capacity, ({ weight, value }) => value / weight),
      by_value: greedy(grouped(pairs), capacity, ({ value }) => value),
      skip_rule: pairs.length > 0 ? Math.min(...skipping) : undefined,
    });
  },
});
