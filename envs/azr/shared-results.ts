import { LRUCache } from "lru-cache";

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

  /** Work that throws is not remembered. */
  get(key: string, work: () => Promise<Result>): Result | Promise<Result> {
    return this.#done.get(key) ?? this.#running.get(key) ?? this.#start(key, work);
  }

  #start(key: string, work: () => Promise<Result>): Promise<Result> {
    const running = work()
      .then((result) => {
        this.#done.set(key, result);
        return result;
      })
      .finally(() => this.#running.delete(key));
    this.#running.set(key, running);
    return running;
  }
}
