// Counts or ranks the slices of a list that meet bounds, in linear time.

/** None of these falls when a slice grows, so the good starts for one end lie side by side. */
export const MEASURES = ["sum", "odd", "distinct", "spread", "twoDigit"] as const;

export type Measure = (typeof MEASURES)[number];
export type Bound = { readonly measure: Measure; readonly side: "most" | "least"; readonly value: number };
export type Goal = "count" | "longest" | "heaviest" | "length";

/** The sum of a good slice must also be a multiple of `divisor`. */
export type SliceRules = { readonly bounds: readonly Bound[]; readonly divisor: number; readonly goal: Goal };

/** A slice of items from 0 to 30, so that the values in it fit a bit set. */
class Window {
  /** In the order of `MEASURES`. */
  readonly measures: [number, number, number, number, number] = [0, 0, 0, 0, 0];
  readonly #copies = new Array<number>(31).fill(0);
  #values = 0;

  change(item: number, by: 1 | -1): void {
    const { measures } = this;
    measures[0] += by * item;
    measures[1] += by * (item & 1);
    if (item >= 10) measures[4] += by;
    const before = this.#copies[item] as number;
    this.#copies[item] = before + by;
    if (before > 0 && before + by > 0) return;
    this.#values ^= 1 << item;
    measures[2] += by;
    measures[3] = Math.clz32(this.#values & -this.#values) - Math.clz32(this.#values);
  }
}

/** For each end, the least start from which no measure is above its limit. */
function leastStarts(xs: readonly number[], measure: Measure, limit: number): Int32Array {
  const [window, place] = [new Window(), MEASURES.indexOf(measure)];
  const starts = new Int32Array(xs.length);
  for (let start = 0, end = 0; end < xs.length; end++) {
    window.change(xs[end] as number, 1);
    while (start <= end && (window.measures[place] as number) > limit)
      window.change(xs[start++] as number, -1);
    starts[end] = start;
  }
  return starts;
}

/** The starts whose prefix sums have one remainder. Those from `head` on are good. */
type Queue = { starts: number[]; head: number; total: number };

export function solveSlices(xs: readonly number[], { bounds, divisor, goal }: SliceRules): number {
  const edges = (wanted: Bound["side"], slack: number): Int32Array[] =>
    bounds
      .filter(({ side }) => side === wanted)
      .map(({ measure, value }) => leastStarts(xs, measure, value - slack));
  const [lows, highs] = [edges("most", 0), edges("least", 1)];
  const queues = Array.from({ length: divisor }, (): Queue => ({ starts: [], head: 0, total: 0 }));
  const sums = new Int32Array(xs.length + 1);
  let result = 0;
  for (let end = 0, next = 0; end < xs.length; end++) {
    const sum = (sums[end] as number) + (xs[end] as number);
    sums[end + 1] = sum;
    let low = 0;
    let high = end + 1;
    for (const starts of lows) low = Math.max(low, starts[end] as number);
    for (const starts of highs) high = Math.min(high, starts[end] as number);
    for (; next < high; next++) {
      const joined = queues[(sums[next] as number) % divisor] as Queue;
      joined.starts.push(next);
      joined.total += next;
    }
    const queue = queues[sum % divisor] as Queue;
    const { starts } = queue;
    while (queue.head < starts.length && (starts[queue.head] as number) < low) {
      queue.total -= starts[queue.head++] as number;
    }
    const count = starts.length - queue.head;
    if (count === 0) continue;
    const first = starts[queue.head] as number;
    if (goal === "count") result += count;
    else if (goal === "length") result += count * (end + 1) - queue.total;
    else result = Math.max(result, goal === "longest" ? end + 1 - first : sum - (sums[first] as number));
  }
  return result;
}
