import type { Awaitable } from "./environment.js";

/** Like `await`, but a value that is ready costs no promise. Most steps wait for nothing. */
export function andThen<T, U>(value: Awaitable<T>, next: (value: T) => Awaitable<U>): Awaitable<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}
