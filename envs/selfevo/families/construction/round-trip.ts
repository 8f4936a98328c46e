import { levelled } from "../levelled.js";
import { readNumbers, unreadable, wrong } from "../list-answer.js";
import { range } from "../numbers.js";
import { drawEdges, type Edge, edgesText, neighboursOf } from "./graph.js";

type Roads = { neighbours: number[][] };

/** Goes from the first town to the new neighbour of least `cost`, and never turns back. */
function walk(neighbours: readonly number[][], cost: (town: number, seen: Set<number>) => number): string {
  const seen = new Set<number>();
  for (let town: number | undefined = 0; town !== undefined; ) {
    seen.add(town);
    const open: number[] = neighbours[town]?.filter((next) => !seen.has(next)) ?? [];
    town = open.sort((a, b) => cost(a, seen) - cost(b, seen))[0];
  }
  return [...seen].map((town) => town + 1).join(", ");
}

export const roundTrip = levelled({
  name: "round_trip",
  task_type: "reasoning",
  description: "Find a round trip that visits every town of a sparse road map once.",
  max_level: 30,
  shortcuts: {
    lowest_first: "always go to the new town with the lowest number",
    fewest_exits: "always go to the new town with the fewest roads onward",
  },
  check(answer, { hidden }) {
    const { neighbours } = hidden as Roads;
    const towns = readNumbers(answer, "town")?.map((town) => town - 1);
    if (!towns) return unreadable("the numbers of towns, separated by commas");
    if (towns.length > 1 && towns[0] === towns.at(-1)) towns.pop();
    if (towns.length !== neighbours.length || new Set(towns).size < towns.length) {
      return wrong("The trip does not visit each town exactly once.");
    }
    const joined = towns.every((town, place) => neighbours[town]?.includes(towns.at(place - 1) as number));
    return joined || wrong("The trip takes a road that does not exist.");
  },
  generate(random, level) {
    const count = level === 0 ? random.int(4, 5) : 6 + 2 * level + Math.floor(level ** 2 / 10);
    const trip = random.shuffle(range(count));
    const ring = trip.map((town, place): Edge => [town, trip.at(place - 1) as number]);
    // Roads between towns that have only the ring's two leave few forced moves, and few other trips.
    const spare = random.shuffle(trip);
    const chords = range(level === 0 ? 0 : count >> 1).map(
      (pair) => spare.slice(2 * pair, 2 * pair + 2) as Edge,
    );
    const total = level === 0 ? count + random.int(0, 1) : count + chords.length;
    const edges = drawEdges(random, count, total, [...ring, ...chords]);
    const neighbours = neighboursOf(count, edges);
    const exits = (town: number, seen: Set<number>): number =>
      neighbours[town]?.filter((next) => !seen.has(next)).length ?? 0;
    return {
      question:
        `There are ${count} towns, numbered 1 to ${count}. Two-way roads join these pairs: ${edgesText(edges)}. ` +
        "Find a round trip along the roads that visits every town exactly once and returns to its start. " +
        "Answer with the towns in the order visited, separated by commas.",
      expected: trip.map((town) => town + 1).join(", "),
      hidden: { neighbours },
      // Nearly every town has three roads, so degrees would not tell maps apart.
      key: edgesText(edges),
      guesses:
        level === 0
          ? {}
          : { lowest_first: walk(neighbours, (town) => town), fewest_exits: walk(neighbours, exits) },
    };
  },
});
