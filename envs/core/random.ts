import seedrandom from "seedrandom";

/** A seeded stream of random values. What each method draws is part of every environment's version. */
export class Random {
  /** The seed, and the purposes that led to this stream. */
  readonly key: string;
  #next: (() => number) | undefined;

  constructor(seed: number | string) {
    this.key = String(seed);
  }

  /** An independent stream for one purpose. It does not depend on what has been drawn so far. */
  stream(purpose: string): Random {
    return new Random(`${this.key}/${purpose}`);
  }

  /** A number from 0 up to, but not including, 1, with 32 random bits. */
  float(): number {
    this.#next ??= seedrandom.alea(this.key);
    return this.#next();
  }

  /** A whole number from `min` to `max`, both included. */
  int(min: number, max: number): number {
    return min + Math.floor(this.float() * (max - min + 1));
  }

  chance(probability: number): boolean {
    return this.float() < probability;
  }

  pick<T>(items: readonly T[]): T {
    if (items.length === 0) throw new RangeError("cannot pick from an empty list");
    return items[this.int(0, items.length - 1)] as T;
  }

  /** Up to `count` items from distinct places, in random order. */
  sample<T>(items: readonly T[], count: number): T[] {
    const pool = [...items];
    const size = Math.min(count, pool.length);
    for (let i = 0; i < size; i++) {
      const j = this.int(i, pool.length - 1);
      [pool[i], pool[j]] = [pool[j] as T, pool[i] as T];
    }
    return pool.slice(0, size);
  }

  shuffle<T>(items: readonly T[]): T[] {
    return this.sample(items, items.length);
  }
}
