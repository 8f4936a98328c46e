import type { Random } from "../../../core/random.js";
import { keyOf, range } from "../numbers.js";

/** Points count from 0 here, and from 1 in questions. */
export type Edge = [number, number];

/** `planted` and further random edges, `total` in all. They are sorted, so their order shows nothing. */
export function drawEdges(
  random: Random,
  count: number,
  total: number,
  planted: readonly Edge[],
  allows: (edge: Edge) => boolean = () => true,
): Edge[] {
  const codeOf = ([a, b]: Edge): number => Math.min(a, b) * count + Math.max(a, b);
  const codes = new Set(planted.map(codeOf));
  while (codes.size < total) {
    const edge: Edge = [random.int(0, count - 1), random.int(0, count - 1)];
    if (edge[0] !== edge[1] && allows(edge)) codes.add(codeOf(edge));
  }
  return [...codes].sort((a, b) => a - b).map((code) => [Math.floor(code / count), code % count]);
}

export function neighboursOf(count: number, edges: readonly Edge[]): number[][] {
  const neighbours = range(count).map((): number[] => []);
  for (const [a, b] of edges) {
    neighbours[a]?.push(b);
    neighbours[b]?.push(a);
  }
  return neighbours;
}

export function edgesText(edges: readonly Edge[]): string {
  return edges.map(([a, b]) => `${a + 1}-${b + 1}`).join(", ");
}

/** Too few graphs of fewer points differ in shape to fill two splits. */
const SHAPED_FROM = 9;

/** The degrees around each point, which no renumbering changes. A small graph's key is the graph itself. */
export function graphKey(neighbours: readonly number[][]): string {
  if (neighbours.length < SHAPED_FROM) return neighbours.join(";");
  return keyOf(neighbours.map((near) => `(${keyOf(near.map((point) => neighbours[point]?.length ?? 0))})`));
}
