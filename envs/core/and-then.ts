import type { Awaitable } from "./environment.js";

/** Like `await`, but a value that is ready costs no promise. Most steps wait for nothing. */
export function andThen<T, U>(value: Awaitable<T>, next: (value: T) => Awaitable<U>): Awaitable<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** Does some work, and calls `undo` before passing on its failure. */
export function orUndo<T>(work: () => Awaitable<T>, undo: () => unknown): Awaitable<T> {
  const failed = (error: unknown): never => {
    undo();
    throw error;
  };
  try {
    const result = work();
    return result instanceof Promise ? result.catch(failed) : result;
  } catch (error) {
    return failed(error);
  }
}
