/** First in, first out, in constant time at any length. */
export class Queue<T> {
  #front: T[] = [];
  #back: T[] = [];

  get length(): number {
    return this.#front.length + this.#back.length;
  }

  push(item: T): void {
    this.#back.push(item);
  }

  /** Puts items back ahead of all others, in their order. */
  restore(items: readonly T[]): void {
    for (const item of items.toReversed()) this.#front.push(item);
  }

  shift(): T | undefined {
    if (this.#front.length === 0) [this.#front, this.#back] = [this.#back.reverse(), this.#front];
    return this.#front.pop();
  }

  take(count: number): T[] {
    return Array.from({ length: Math.min(count, this.length) }, () => this.shift() as T);
  }
}
