import type { Caller } from "./environment.js";
import { Queue } from "./queue.js";

/** Callers take turns, and each one's items keep their order. */
export class FairQueue<T extends { readonly caller: Caller }> {
  /** In the order of their turns. None is empty. */
  readonly #queues = new Map<Caller, Queue<T>>();

  get isEmpty(): boolean {
    return this.#queues.size === 0;
  }

  get length(): number {
    return [...this.#queues.values()].reduce((sum, queue) => sum + queue.length, 0);
  }

  push(item: T): void {
    this.#queueOf(item.caller).push(item);
  }

  /** Puts an item back ahead of its caller's others. */
  restore(item: T): void {
    this.#queueOf(item.caller).restore([item]);
  }

  shift(): T | undefined {
    for (const [caller, queue] of this.#queues) {
      this.#queues.delete(caller);
      if (queue.length > 1) this.#queues.set(caller, queue);
      return queue.shift();
    }
    return undefined;
  }

  /** Takes out all the items of some callers. */
  remove(leaves: (caller: Caller) => boolean): T[] {
    return [...this.#queues].flatMap(([caller, queue]) => {
      if (!leaves(caller)) return [];
      this.#queues.delete(caller);
      return queue.take(queue.length);
    });
  }

  #queueOf(caller: Caller): Queue<T> {
    const queue = this.#queues.get(caller) ?? new Queue<T>();
    this.#queues.set(caller, queue);
    return queue;
  }
}
