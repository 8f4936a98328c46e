import { inventedNames } from "../invented-names.js";
import { levelled } from "../levelled.js";
import { withFacts } from "../look-ups.js";
import { numberDraft } from "../number-draft.js";
import { sum } from "../numbers.js";
import { listed } from "../wording.js";

const FILTER_LEVEL = 3;
const RECOUNT_LEVEL = 5;

export const factLookup = levelled({
  name: "fact_lookup",
  task_type: "reasoning",
  description:
    "Look up invented towns, and total those that meet a condition. Levels add towns and corrections.",
  needs_search: true,
  max_level: 40,
  shortcuts: { no_condition: "add up every town", no_recount: "use figures that were later corrected" },
  generate(random, level) {
    const all = inventedNames(random, 4 + level).map((name) => {
      const first = random.int(100, 9999 + 5000 * level);
      const population = level >= RECOUNT_LEVEL && random.chance(0.4) ? first + random.int(1, 999) : first;
      return { name, first, population, altitude: random.int(10, 999) };
    });
    const facts = all.flatMap(({ name, first, population, altitude }) => [
      { title: name, text: `Its population is ${first}. Its altitude is ${altitude} metres.` },
      ...(population === first
        ? []
        : [{ title: name, text: `A recount corrected its population to ${population}.` }]),
    ]);
    const towns = all.slice(0, 1 + level);
    const floor = level >= FILTER_LEVEL ? random.int(250, 600) : 0;
    const high = towns.filter(({ altitude }) => altitude > floor);
    if (high.length < Math.min(2, towns.length)) return undefined;
    const names = listed(towns.map(({ name }) => name));
    const asked = floor ? `those of the towns ${names} whose altitude is above ${floor} metres` : names;
    const question = `What is the ${level > 0 ? "total " : ""}population of ${asked}? Search for each name.`;
    const populations = high.map(({ population }) => population);
    const draft = numberDraft(question, sum(populations), populations, {
      no_condition: floor ? sum(towns.map(({ population }) => population)) : undefined,
      no_recount: level >= RECOUNT_LEVEL ? sum(high.map(({ first }) => first)) : undefined,
    });
    return withFacts(random, draft, facts, towns.length);
  },
});
