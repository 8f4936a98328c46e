import { setImmediate as nextTurn } from "node:timers/promises";

/** Items started in one turn of the event loop, over all batches. */
const SLICE = 128;
/** Slices of one batch that may be under way. */
const SLICES = 16;
/** With this many items under way a slice waits for room, but not for long: they may all be slow. */
const CROWD = { items: 512, waitMs: 25 };
/** A batch this small starts at once. */
const SMALL = 16;

/**
 * Works through large batches a slice at a time, in turn. The sandbox then starts on one slice while the next
 * is prepared, other requests get in between, and few items live long enough to cost the garbage collector.
 */
export class Pacer {
  #turn: Promise<void> = Promise.resolve();
  #underWay = 0;
  #onRoom: (() => void) | undefined;

  /** `work` must not reject. */
  async map<Item, Result>(items: readonly Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
    const slices: Promise<Result[]>[] = [];
    for (let from = 0; from < items.length; from += SLICE) {
      if (items.length > SMALL) {
        await slices[slices.length - SLICES];
        this.#turn = this.#turn.then(() => this.#room());
        await this.#turn;
      }
      slices.push(Promise.all(items.slice(from, from + SLICE).map((item) => this.#counted(work(item)))));
    }
    return (await Promise.all(slices)).flat();
  }

  #counted<Result>(running: Promise<Result>): Promise<Result> {
    this.#underWay++;
    return running.then((result) => {
      if (--this.#underWay < CROWD.items) this.#onRoom?.();
      return result;
    });
  }

  async #room(): Promise<void> {
    await nextTurn();
    if (this.#underWay < CROWD.items) return;
    const timer = setTimeout(() => this.#onRoom?.(), CROWD.waitMs);
    await new Promise<void>((resolve) => {
      this.#onRoom = resolve;
    });
    this.#onRoom = undefined;
    clearTimeout(timer);
  }
}
