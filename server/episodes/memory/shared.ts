import { hash } from "node:crypto";

/** One copy of a large value. Its size is charged once, while any episode holds it. */
export type Share<T = unknown> = { readonly value: T; readonly bytes: number; holders: number };

/** Below this size, finding an equal value costs more than a copy does. */
export const SHARED_FROM_BYTES = 4096;

/** Lets the rollouts of one task hold it once. An entry goes when nothing refers to its share any more. */
export class SharedValues<T> {
  readonly #shares = new Map<string, WeakRef<Share<T>>>();
  readonly #forget = new FinalizationRegistry<string>((key) => {
    if (!this.#shares.get(key)?.deref()) this.#shares.delete(key);
  });

  /** The share of an earlier value with this `text`, or else a new one of what `make` gives. */
  of(text: string, bytes: number, make: () => T): Share<T> {
    const key = hash("sha256", text, "base64");
    const known = this.#shares.get(key)?.deref();
    if (known) return known;
    const share = { value: make(), bytes, holders: 0 };
    this.#shares.set(key, new WeakRef(share));
    this.#forget.register(share, key);
    return share;
  }
}
