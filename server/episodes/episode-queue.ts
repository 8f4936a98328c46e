import type { Awaitable } from "../../envs/core/environment.js";

/** Runs the work for one key in the order given, and the work for different keys side by side. */
export class EpisodeQueue {
  readonly #last = new Map<string, Promise<unknown>>();

  /** Whether work for this key is under way. */
  has(key: string): boolean {
    return this.#last.has(key);
  }

  run<T>(key: string, work: () => Awaitable<T>): Awaitable<T> {
    const before = this.#last.get(key);
    const result = before ? before.then(work, work) : work();
    if (!(result instanceof Promise)) return result;
    this.#last.set(key, result);
    const leave = (): void => {
      if (this.#last.get(key) === result) this.#last.delete(key);
    };
    result.then(leave, leave);
    return result;
  }
}
