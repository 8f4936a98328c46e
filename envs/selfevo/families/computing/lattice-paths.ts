import { levelled } from "../levelled.js";
import { COPY, numberDraft } from "../number-draft.js";
import { range } from "../numbers.js";
import { listed } from "../wording.js";
import { PRIME, power } from "./modular.js";

type Point = readonly [x: number, y: number];
type PathCount = (from: Point, to: Point) => number;

const ORIGIN: Point = [0, 0];

/** `%` on a float is several times as slow. */
const times = (a: number, b: number): number => a * b - Math.floor((a * b) / PRIME) * PRIME;

/** Counts paths of at most `steps` steps when nothing is closed. */
function freePaths(steps: number): PathCount {
  const factorials = new Int32Array(steps + 1).fill(1);
  const factorial = (n: number): number => factorials[n] as number;
  for (let n = 2; n <= steps; n++) factorials[n] = times(factorial(n - 1), n);
  return (from, to) => {
    const [right, up] = [to[0] - from[0], to[1] - from[1]];
    if (right < 0 || up < 0) return 0;
    const inverse = power(times(factorial(right), factorial(up)), BigInt(PRIME - 2), 1, times);
    return times(factorial(right + up), inverse);
  };
}

/** Takes away each path at the first closed point that it meets. `closed` is sorted by x, and then by y. */
function openPaths(closed: readonly Point[], end: Point, free: PathCount): number {
  const met: { readonly point: Point; readonly paths: number }[] = [];
  const pathsTo = (to: Point): number =>
    met.reduce(
      (left, { point, paths }) => (left + PRIME - times(paths, free(point, to))) % PRIME,
      free(ORIGIN, to),
    );
  for (const point of closed) met.push({ point, paths: pathsTo(point) });
  return pathsTo(end);
}

export const latticePaths = levelled({
  name: "lattice_paths",
  task_type: "math",
  description:
    "Count the paths across a grid that avoid closed points. Levels outgrow walking them, a table, and then exact binomials.",
  max_level: 30,
  shortcuts: {
    all_open: "ignore the closed points",
    one_at_a_time: "take away the paths through each closed point, some of them twice",
    ...COPY,
  },
  generate(random, level) {
    const least = Math.round(6 * 2 ** (0.47 * level));
    const end: Point = [random.int(least, 2 * least), random.int(least, 2 * least)];
    const closed = range(3 + level)
      .map((): Point => [random.int(1, end[0] - 1), random.int(1, end[1] - 1)])
      .sort((a, b) => a[0] - b[0] || a[1] - b[1]);
    const names = closed.map(([x, y]) => `(${x}, ${y})`);
    if (new Set(names).size < names.length) return undefined;
    const free = freePaths(end[0] + end[1]);
    const all_open = free(ORIGIN, end);
    const one_at_a_time = closed.reduce(
      (left, point) => (left + PRIME - times(free(ORIGIN, point), free(point, end))) % PRIME,
      all_open,
    );
    return numberDraft(
      `A path goes from (0, 0) to (${end[0]}, ${end[1]}), and each step adds 1 to x or to y. How many such paths touch none of the points ${listed(names)}? Give the count modulo the prime ${PRIME}.`,
      openPaths(closed, end, free),
      [...end, ...closed.flat()],
      { all_open, one_at_a_time },
    );
  },
});
