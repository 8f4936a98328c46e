import { useLayoutEffect, useState } from "preact/hooks";

/** A value that outlives the view that shows it, such as a form or an episode under way. */
export class Kept<T> {
  readonly #listeners = new Set<() => void>();
  #value: T;

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  set(value: T): void {
    this.#value = value;
    for (const listener of this.#listeners) listener();
  }

  update(changes: Partial<T>): void {
    this.set({ ...this.#value, ...changes });
  }

  /** Returns a function that stops the listening. */
  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

/** Reads a kept value, and renders again when it changes. */
export function useKept<T>(kept: Kept<T>): T {
  const [, setSeen] = useState(kept.value);
  useLayoutEffect(() => kept.listen(() => setSeen(() => kept.value)), [kept]);
  return kept.value;
}
