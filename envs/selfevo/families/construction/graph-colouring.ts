import { levelled } from "../levelled.js";
import { readNumbers, unreadable, wrong } from "../list-answer.js";
import { range } from "../numbers.js";
import { drawEdges, type Edge, edgesText, graphKey, neighboursOf } from "./graph.js";

type Graph = { count: number; edges: Edge[] };

const COLOURS = [1, 2, 3];

/** Gives each point, in this order, the first colour that is free, and never goes back. */
function firstFit(order: readonly number[], neighbours: readonly number[][]): string {
  const colours = neighbours.map(() => 0);
  for (const point of order) {
    const isFree = (colour: number): boolean =>
      !neighbours[point]?.some((other) => colours[other] === colour);
    colours[point] = COLOURS.find(isFree) ?? 1;
  }
  return colours.join(", ");
}

export const graphColouring = levelled({
  name: "graph_colouring",
  task_type: "reasoning",
  description: "Colour a graph's points with three colours, so that no line joins two of one colour.",
  max_level: 30,
  shortcuts: {
    first_fit: "give each point in turn the first free colour",
    busiest_first: "the same, from the point with the most lines",
  },
  check(answer, { hidden }) {
    const { count, edges } = hidden as Graph;
    const colours = readNumbers(answer, "colour");
    if (colours?.length !== count || !colours.every((colour) => COLOURS.includes(colour))) {
      return unreadable(`${count} numbers from 1 to 3`);
    }
    return (
      edges.every(([a, b]) => colours[a] !== colours[b]) || wrong("A line joins two points of one colour.")
    );
  },
  generate(random, level) {
    const count = level === 0 ? random.int(4, 5) : 8 + 2 * level + Math.floor(level ** 2 / 10);
    const colours = random.shuffle(range(count).map((point) => 1 + (point % 3)));
    // Near 2.3 lines a point, a random graph is on the edge of having no colouring, and search is slowest.
    const lines = level === 0 ? random.int(3, 5) : Math.round(2.35 * count) - 5;
    const edges = drawEdges(random, count, lines, [], ([a, b]) => colours[a] !== colours[b]);
    const neighbours = neighboursOf(count, edges);
    const degree = (point: number): number => neighbours[point]?.length ?? 0;
    const busiest = range(count).sort((a, b) => degree(b) - degree(a));
    return {
      question:
        `There are ${count} points, numbered 1 to ${count}. Lines join these pairs: ${edgesText(edges)}. ` +
        "Give each point the colour 1, 2 or 3, so that no line joins two points of the same colour. " +
        `Answer with the ${count} colours in the order of the points, separated by commas.`,
      expected: colours.join(", "),
      hidden: { count, edges },
      key: graphKey(neighbours),
      // A graph as small as level 0's has hardly a colouring that these miss.
      guesses:
        level === 0
          ? {}
          : { first_fit: firstFit(range(count), neighbours), busiest_first: firstFit(busiest, neighbours) },
    };
  },
});
