import { setImmediate as nextTurn } from "node:timers/promises";

/**
 * Joins the reads that are asked for in one turn of the event loop, so that a batch of resets costs one
 * query. No caller gets the result of a query that began before it asked.
 */
export class JoinedReads<Item, Result> {
  readonly #waiting = new Map<string, { items: Item[]; results: Promise<readonly Result[]> }>();

  /** `read` gives a result for each item. Callers with the same `key` must pass the same `read`. */
  async get(
    key: string,
    items: readonly Item[],
    read: (items: readonly Item[]) => Promise<readonly Result[]>,
  ): Promise<Result[]> {
    let group = this.#waiting.get(key);
    if (!group) {
      const all: Item[] = [];
      const results = nextTurn().then(() => {
        this.#waiting.delete(key);
        return read(all);
      });
      group = { items: all, results };
      this.#waiting.set(key, group);
    }
    const end = group.items.push(...items);
    return (await group.results).slice(end - items.length, end);
  }
}
