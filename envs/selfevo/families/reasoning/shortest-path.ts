import type { Random } from "../../../core/random.js";
import { levelled } from "../levelled.js";
import { COPY, numberDraft } from "../number-draft.js";
import { range } from "../numbers.js";
import { label, listed } from "../wording.js";

type Road = readonly [a: number, b: number, length: number];

const STOP_LEVEL = 4;
/** Longer than any route, so that adding it to each road makes the count of roads come first. */
const TOLL = 1e6;

/** Town 0 is the start and the last town the goal. Roads join towns that are near in number, so routes are long. */
function drawRoads(random: Random, towns: number, longest: number): Road[] {
  return range(towns).flatMap((town) =>
    random.sample(range(town).slice(-7), 2).map((other): Road => [other, town, random.int(2, longest)]),
  );
}

function distances(roads: readonly Road[], towns: number, from: number, toll = 0): number[] {
  const best = range(towns).map((town) => (town === from ? 0 : Number.POSITIVE_INFINITY));
  for (let changed = true; changed; ) {
    changed = false;
    for (const [a, b, length] of roads) {
      const [x, y] = [best[a] as number, best[b] as number];
      if (!(Math.abs(x - y) > length + toll)) continue;
      best[x < y ? b : a] = Math.min(x, y) + length + toll;
      changed = true;
    }
  }
  return best;
}

export const shortestPath = levelled({
  name: "shortest_path",
  task_type: "reasoning",
  description: "Find the shortest route that visits some stops in any order. Levels add towns and stops.",
  max_level: 40,
  retries_from: 21,
  shortcuts: {
    fewest_roads: "take the fewest roads",
    skip_stop: "leave out one stop",
    as_listed: "visit the stops as listed",
    ...COPY,
  },
  generate(random, level) {
    if (level === 0) {
      const [a, b] = [random.int(1, 25), random.int(1, 9)];
      const question = `It is ${a} km from A to B, and ${b} km from B to C. How many km is it from A to C through B?`;
      return numberDraft(question, a + b, [a, b]);
    }
    const towns = 3 + 2 * level;
    const goal = towns - 1;
    const roads = drawRoads(random, towns, 20 + 2 * level);
    const stops = random.sample(range(goal).slice(1), level < STOP_LEVEL ? 0 : 1 + Math.floor(level / 10));
    const from = new Map([0, ...stops].map((town) => [town, distances(roads, towns, town)]));
    const between = (a: number, b: number): number => from.get(a)?.[b] as number;
    const shortest = (at: number, left: readonly number[]): number =>
      left.length === 0
        ? between(at, goal)
        : Math.min(
            ...left.map((stop, place) => between(at, stop) + shortest(stop, left.toSpliced(place, 1))),
          );
    const skipping = stops.map((_, place) => shortest(0, stops.toSpliced(place, 1)));
    const names = random.shuffle(range(towns)).map(label);
    const texts = roads.map(([a, b, length]) => `${[names[a], names[b]].sort().join("-")} ${length}`);
    const visiting = listed(stops.map((stop) => names[stop] as string));
    const rule = visiting && ` that visits ${visiting}${stops.length > 1 ? " in any order" : ""}`;
    const question = `These two-way roads have these lengths: ${texts.sort().join(", ")}. A route may use a town or a road more than once. How long is the shortest route from ${names[0]} to ${names[goal]}${rule}?`;
    const asListed = [...stops, goal].reduce(
      (total, town, place) => total + between(stops[place - 1] ?? 0, town),
      0,
    );
    const lengths = roads.map(([, , length]) => length);
    return numberDraft(question, shortest(0, stops), lengths, {
      fewest_roads: (distances(roads, towns, 0, TOLL)[goal] as number) % TOLL,
      skip_stop: stops.length > 0 ? Math.max(...skipping) : undefined,
      // With two stops, barring one order would give the other away.
      as_listed: stops.length > 2 ? asListed : undefined,
    });
  },
});
