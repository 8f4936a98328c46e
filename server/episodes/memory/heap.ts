import { getHeapStatistics } from "node:v8";
import type { Limits } from "../../limits.js";
import type { Log } from "../../log.js";

/** Node's limit includes V8's young generation, of up to 192 MiB, and the server's own code takes about 64 more. */
const RESERVED_BYTES = 256 * 2 ** 20;
/** The rest is for requests, records that wait, the garbage collector, and the error of the estimates. */
const EPISODES_SHARE = 0.4;
/** In bytes on the wire, which double in the heap when a text has one wide character. */
const REQUESTS_SHARE = 0.1;

/** The part of the heap that lasting data can fill. */
export function heapRoom(): number {
  const limit = getHeapStatistics().heap_size_limit;
  return Math.max(limit - RESERVED_BYTES, limit / 8);
}

/** How many bytes of requests may be under way, over all connections. */
export function requestRoom(): number {
  return Math.floor(heapRoom() * REQUESTS_SHARE);
}

/** Node aborts when its heap is full, so these limits must be met first. */
export function withinHeap(limits: Limits, log: Log): Limits {
  const lowered = (name: "episode_bytes" | "frame_bytes", share: number): number => {
    const most = Math.floor(heapRoom() * share);
    if (limits[name] <= most) return limits[name];
    const megabytes = Math.ceil((limits[name] / share + RESERVED_BYTES) / 2 ** 20);
    log.warn(
      { [name]: most },
      `--${name.replace("_", "-")} is lowered to fit Node's heap; set NODE_OPTIONS=--max-old-space-size=${megabytes} to have all of it`,
    );
    return most;
  };
  return {
    ...limits,
    episode_bytes: lowered("episode_bytes", EPISODES_SHARE),
    frame_bytes: lowered("frame_bytes", REQUESTS_SHARE),
  };
}
