import { LRUCache } from "lru-cache";
import { detached } from "../core/detached.js";

/** Remembers the results of slow work within a bound, and lets callers share work that is under way. */
export class SharedResults<Result extends object> {
  readonly #running = new Map<string, Promise<Result>>();
  readonly #done: LRUCache<string, Result>;

  constructor(maxCharacters: number) {
    this.#done = new LRUCache({
      maxSize: maxCharacters,
      // The constant stands for an entry's own objects, so that tiny entries are bounded too.
      sizeCalculation: (result, key) => 200 + key.length + JSON.stringify(result).length,
    });
  }

  /** Work that throws is not remembered. Whoever has joined it starts anew, as it may have ended with its caller. */
  get(key: string, work: () => Promise<Result>): Result | Promise<Result> {
    return (
      this.#done.get(key) ??
      this.#running.get(key)?.catch(() => this.get(key, work)) ??
      this.#start(key, work)
    );
  }

  #start(key: string, work: () => Promise<Result>): Promise<Result> {
    const running = work()
      .then((result) => {
        this.#done.set(detached(key), result);
        return result;
      })
      .finally(() => this.#running.delete(key));
    this.#running.set(key, running);
    return running;
  }
}
