import type { Turn } from "../episode.js";
import { readSpooled, type Spool, type Spooled } from "./spool.js";

/** A smaller turn costs less to hold than to write out. */
const SPOOLED_FROM_BYTES = 4096;

/** All but the state of this turn is in the spool. */
type OldTurn = { readonly place: Spooled; readonly state: unknown };

/** The turns of one episode. Old ones are needed only by a retry, a fork and the record, so they can be spooled. */
export class Turns {
  /** The sum of the rewards. */
  total = 0;
  readonly #turns: (Turn | OldTurn)[] = [];
  /** What spooling each turn would free. */
  readonly #bytes: number[] = [];
  #spooledBytes = 0;

  get length(): number {
    return this.#turns.length;
  }

  /** The size of the turns that are in the spool. */
  get spooledBytes(): number {
    return this.#spooledBytes;
  }

  add(turn: Turn, bytes = 0): void {
    this.#turns.push(turn);
    this.#bytes.push(bytes);
    this.total += turn.outcome.reward;
  }

  at(index: number): Turn | undefined {
    const turn = this.#turns[index];
    return turn && "place" in turn ? { ...JSON.parse(readSpooled(turn.place)), state: turn.state } : turn;
  }

  all(): Turn[] {
    return this.#turns.map((_, index) => this.at(index) as Turn);
  }

  /** The first `count` turns, for a fork. They stay where they are. */
  first(count: number): Turns {
    const copy = new Turns();
    for (const [index, turn] of this.#turns.slice(0, count).entries()) {
      copy.add(this.at(index) as Turn, this.#bytes[index]);
      copy.#turns[index] = turn;
      if ("place" in turn) copy.#spooledBytes += turn.place.bytes;
    }
    return copy;
  }

  /** Spools the large ones among the first `count` turns, and tells `freed` the size that each had in the heap. */
  spool(spool: Spool, count: number, freed: (bytes: number) => void): void {
    for (let index = 0; index < count; index++) {
      const bytes = this.#bytes[index] as number;
      if (bytes < SPOOLED_FROM_BYTES) continue;
      const { state, ...rest } = this.#turns[index] as Turn;
      const place = spool.put(JSON.stringify(rest));
      this.#turns[index] = { place, state };
      this.#bytes[index] = 0;
      this.#spooledBytes += place.bytes;
      freed(bytes);
    }
  }
}
