import { setImmediate as nextTurn } from "node:timers/promises";
import type { Awaitable } from "../../envs/core/environment.js";

/** Items started in one turn of the event loop, over all batches. */
const SLICE = 128;
/** Slices of one batch that may be under way. */
const SLICES = 16;
/** A batch this small starts at once. */
const SMALL = 16;

/**
 * Works through large batches a slice at a time, in turn. The sandbox then starts on one slice while the next
 * is prepared, other requests get in between, and few items live long enough to cost the garbage collector.
 */
export class BatchScheduler {
  #turn: Promise<void> = Promise.resolve();

  /** `work` must not reject. */
  async map<Item, Result>(
    items: readonly Item[],
    work: (item: Item) => Awaitable<Result>,
  ): Promise<Result[]> {
    const slices: Promise<Result[]>[] = [];
    for (let from = 0; from < items.length; from += SLICE) {
      if (items.length > SMALL) {
        await slices[slices.length - SLICES];
        this.#turn = this.#turn.then(() => nextTurn());
        await this.#turn;
      }
      slices.push(Promise.all(items.slice(from, from + SLICE).map((item) => work(item))));
    }
    return (await Promise.all(slices)).flat();
  }
}
