import { setMaxListeners } from "node:events";
import { setImmediate as yieldToEvents } from "node:timers/promises";

/** Acts on items, `limit` at a time. A failure or an abort stops the rest, and is thrown once all have ended. */
export async function concurrently<T>(
  items: Iterable<T>,
  limit: number,
  outer: AbortSignal | undefined,
  act: (item: T, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const stop = new AbortController();
  const signal = AbortSignal.any(outer ? [stop.signal, outer] : [stop.signal]);
  setMaxListeners(0, signal);
  const all = [...items];
  const queue = all.values();

  async function work(): Promise<void> {
    for (const item of queue) {
      // A model-free agent and a gym in this process never wait, so Ctrl-C would otherwise go unheard.
      await yieldToEvents();
      signal.throwIfAborted();
      await act(item, signal);
    }
  }

  const workers = Math.min(limit, all.length);
  await Promise.all(Array.from({ length: workers }, () => work().catch((error) => stop.abort(error))));
  signal.throwIfAborted();
}
