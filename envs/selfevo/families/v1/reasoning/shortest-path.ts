import type { Random } from "../../../../core/random.js";
import type { Family } from "../../../family.js";
import { numberProblem } from "../../number-problem.js";
import { letter } from "../../wording.js";

type Road = readonly [from: number, to: number, length: number];

/** A chain through all towns keeps the last within reach; short cuts span only a few, so routes are long. */
function drawRoads(random: Random, towns: number): Road[] {
  const roads: Road[] = [];
  for (let from = 0; from < towns; from++) {
    for (let to = from + 1; to < Math.min(towns, from + 4); to++) {
      if (to === from + 1 || random.chance(0.5)) roads.push([from, to, random.int(5, 40 * (to - from))]);
    }
  }
  return roads;
}

/** Relaxes every road once for each town (Bellman and Ford). */
function distance(roads: readonly Road[], towns: number, start: number, end: number): number {
  const best: number[] = Array(towns).fill(Number.POSITIVE_INFINITY);
  best[start] = 0;
  for (let round = 1; round < towns; round++) {
    for (const [from, to, length] of roads)
      best[to] = Math.min(best[to] as number, (best[from] as number) + length);
  }
  return best[end] as number;
}

export const shortestPath: Family = {
  name: "shortest_path",
  difficulty: "hard",
  task_type: "reasoning",
  description: "Plan the cheapest route through a road map: one-way or not, with tolls or a stop on the way.",
  generate(random) {
    const towns = random.int(7, 10);
    const roads = drawRoads(random, towns);
    const names = random.shuffle(Array.from({ length: towns }, (_, index) => letter(index)));
    const oneWay = random.chance(0.3);
    const toll = random.chance(0.3) ? random.int(5, 30) : 0;
    const stop = random.chance(0.3) ? random.int(1, towns - 2) : 0;

    const usable = roads.map(([from, to, length]): Road => [from, to, length + toll]);
    if (!oneWay) usable.push(...usable.map(([from, to, length]): Road => [to, from, length]));
    const cost = distance(usable, towns, 0, stop) + distance(usable, towns, stop, towns - 1);
    const map = random.shuffle(roads).map(([from, to, length]) => `${names[from]} to ${names[to]} ${length}`);
    const question =
      `These ${oneWay ? "one-way" : "two-way"} roads join some towns, each with its cost: ${map.join(", ")}. ` +
      (toll ? `Each use of a road also costs a toll of ${toll}. ` : "") +
      `What is the least cost of a trip from ${names[0]} to ${names.at(-1)}` +
      (stop ? ` that visits ${names[stop]}? Towns may be visited twice.` : "?");
    return numberProblem(
      question,
      cost,
      roads.map((road) => road[2]),
    );
  },
};
