import type { Random } from "../../../core/random.js";
import { levelled } from "../levelled.js";
import { COPY, EXACTLY, numberDraft } from "../number-draft.js";
import { fraction, sum } from "../numbers.js";

type Point = readonly [x: number, y: number];

/** Above 0 when the way from `a` through `b` to `c` turns left. */
const turn = (a: Point, b: Point, c: Point): number =>
  (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);

function halfHull(points: readonly Point[]): Point[] {
  const kept: Point[] = [];
  for (const point of points) {
    while (kept.length > 1 && turn(kept.at(-2) as Point, kept.at(-1) as Point, point) <= 0) kept.pop();
    kept.push(point);
  }
  return kept.slice(0, -1);
}

function area(corners: readonly Point[]): string {
  const twice = sum(corners.map((corner, index) => turn([0, 0], corners.at(index - 1) as Point, corner)));
  return fraction(BigInt(Math.abs(twice)), 2n);
}

/** Points near a circle, so that only a calculation tells which of them are corners. */
function ring(random: Random, count: number, radius: number): Point[] {
  const points = new Map<string, Point>();
  while (points.size < count) {
    const [x, y] = [random.int(-radius, radius), random.int(-radius, radius)];
    const share = (x * x + y * y) / (radius * radius);
    if (share <= 1 && share >= 1 - 10 / (count + 6)) points.set(`${x} ${y}`, [x, y]);
  }
  return [...points.values()];
}

export const geometry = levelled({
  name: "geometry",
  task_type: "math",
  description: "Find the area of the smallest convex shape around some points. Levels add points and digits.",
  max_level: 40,
  retries_from: 3,
  shortcuts: {
    as_listed: "join the points in the order given",
    all_corners: "take every point as a corner",
    ...COPY,
  },
  generate(random, level) {
    if (level === 0) {
      const [width, length] = [random.int(2, 9), random.int(2, 12)];
      const question = `A rectangle is ${width} wide and ${length} long. What is its area?`;
      return numberDraft(question, width * length, [width, length]);
    }
    const points = ring(random, 2 + level, 6 + level * level);
    const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
    const hull = [...halfHull(sorted), ...halfHull(sorted.toReversed())];
    if (hull.length < 3) return undefined;
    const half = ([x, y]: Point): number => Number(y < 0 || (y === 0 && x < 0));
    const around = points.toSorted((a, b) => half(a) - half(b) || turn([0, 0], b, a));
    const texts = points.map(([x, y]) => `(${x}, ${y})`);
    const question = `What is the area of the smallest convex polygon that contains the points ${texts.join(", ")}? ${EXACTLY}`;
    return numberDraft(question, area(hull), texts, {
      as_listed: level >= 3 ? area(points) : undefined,
      all_corners: level >= 3 ? area(around) : undefined,
    });
  },
});
