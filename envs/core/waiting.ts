export type Awaitable<T> = T | Promise<T>;

/** Whoever waits for some work, such as one connection. It is known by its identity. */
export interface Caller {
  /** Set once nobody can receive a result. */
  readonly gone: boolean;
}
