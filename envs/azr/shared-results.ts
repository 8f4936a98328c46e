import { LRUCache } from "lru-cache";
import { detached } from "../core/detached.js";
import type { Caller } from "../core/environment.js";

/** Remembers the results of slow work within a bound, and lets callers share work that is under way. */
export class SharedResults<Result extends object> {
  readonly #running = new Map<string, { readonly result: Promise<Result>; readonly caller?: Caller }>();
  readonly #done: LRUCache<string, Result>;

  constructor(maxCharacters: number) {
    this.#done = new LRUCache({
      maxSize: maxCharacters,
      // The constant stands for an entry's own objects, so that tiny entries are bounded too.
      sizeCalculation: (result, key) => 200 + key.length + JSON.stringify(result).length,
    });
  }

  /** Work that throws is not remembered. When it has ended with its `caller`, one who joined it starts anew. */
  get(key: string, work: () => Promise<Result>, caller?: Caller): Result | Promise<Result> {
    const done = this.#done.get(key);
    if (done) return done;
    const running = this.#running.get(key);
    if (!running) return this.#start(key, work, caller);
    return running.result.catch((error) => {
      if (running.caller?.gone && !caller?.gone) return this.get(key, work, caller);
      throw error;
    });
  }

  #start(key: string, work: () => Promise<Result>, caller: Caller | undefined): Promise<Result> {
    const result = work()
      .then((value) => {
        this.#done.set(detached(key), value);
        return value;
      })
      .finally(() => this.#running.delete(key));
    this.#running.set(key, { result, caller });
    return result;
  }
}
