/** Tasks that share a key of `same` are duplicates, and those that share one of `similar` are relatives. */
export type Keys = { readonly same: readonly string[]; readonly similar: readonly string[] };

/** What some other tasks hold of a task's kind. */
export type Kin = { readonly duplicate: boolean; readonly relatives: number };

export const NO_KIN: Kin = { duplicate: false, relatives: 0 };

/** Tasks by their keys. The cost of a look-up depends on the number of relatives alone. */
export class Kindred {
  readonly #same = new Set<string>();
  readonly #similar = new Map<string, Keys[]>();

  kinOf(keys: Keys): Kin {
    const relatives = new Set(keys.similar.flatMap((key) => this.#similar.get(key) ?? []));
    return { duplicate: keys.same.some((key) => this.#same.has(key)), relatives: relatives.size };
  }

  add(keys: Keys): void {
    for (const key of keys.same) this.#same.add(key);
    for (const key of keys.similar) {
      const others = this.#similar.get(key);
      if (others) others.push(keys);
      else this.#similar.set(key, [keys]);
    }
  }

  /** Gives a task's kin, and then adds it unless it is a duplicate. */
  admit(keys: Keys): Kin {
    const kin = this.kinOf(keys);
    if (!kin.duplicate) this.add(keys);
    return kin;
  }
}
