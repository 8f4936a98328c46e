import { LRUCache } from "lru-cache";
import { type Keys, type Kin, Kindred } from "./kindred.js";

/** A valid proposal on one version of a buffer. With the same seed and `text`, it is the same one played again. */
export type Entrant = {
  readonly buffer: string;
  readonly version: number;
  readonly seed: number;
  /** A digest of the proposal as it was written. */
  readonly text: string;
  readonly keys: Keys;
};

type Round = {
  readonly kindred: Kindred;
  readonly waiting: Map<string, Entrant>;
  readonly placed: Map<string, Kin>;
};

/** Proposals in all rounds together. A round that outgrows this starts again. */
const MAX_ENTRANTS = 32_768;

/** The proposals that this server has seen on each version of a buffer, which no commit has made known yet. */
export class Rounds {
  readonly #rounds = new LRUCache<string, Round>({ maxSize: MAX_ENTRANTS });

  enter(entrant: Entrant): Round {
    const name = `${entrant.version} ${entrant.buffer}`;
    const round: Round = this.#rounds.get(name) ?? {
      kindred: new Kindred(),
      waiting: new Map(),
      placed: new Map(),
    };
    if (!round.placed.has(idOf(entrant))) round.waiting.set(idOf(entrant), entrant);
    // The cache weighs an entry only when its value is new.
    this.#rounds.set(name, { ...round }, { size: round.waiting.size + round.placed.size });
    return round;
  }

  /** Among those placed before it. All that wait are placed together, by seed, so their order of arrival is lost. */
  kinOf(entrant: Entrant): Kin {
    const { kindred, waiting, placed } = this.enter(entrant);
    if (!placed.has(idOf(entrant))) {
      const ranked = [...waiting.values()].sort((a, b) => a.seed - b.seed || (a.text < b.text ? -1 : 1));
      for (const each of ranked) placed.set(idOf(each), kindred.admit(each.keys));
      waiting.clear();
    }
    return placed.get(idOf(entrant)) as Kin;
  }
}

function idOf({ seed, text }: Entrant): string {
  return `${seed} ${text}`;
}
