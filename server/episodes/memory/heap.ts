import { getHeapStatistics } from "node:v8";
import type { Limits } from "../../limits.js";
import type { Log } from "../../log.js";

/** Node's limit includes V8's young generation, of up to 192 MiB, and the server's own code takes about 64 more. */
const RESERVED_BYTES = 256 * 2 ** 20;
/** The rest is for frames, records that wait, the garbage collector, and the error of the estimates. */
const EPISODES_SHARE = 0.4;

/** The part of the heap that lasting data can fill. */
export function heapRoom(): number {
  const limit = getHeapStatistics().heap_size_limit;
  return Math.max(limit - RESERVED_BYTES, limit / 8);
}

/** Node aborts when its heap is full, so the limit on episodes must be met first. */
export function withinHeap(limits: Limits, log: Log): Limits {
  const most = Math.floor(heapRoom() * EPISODES_SHARE);
  if (limits.episode_bytes <= most) return limits;
  const megabytes = Math.ceil((limits.episode_bytes / EPISODES_SHARE + RESERVED_BYTES) / 2 ** 20);
  log.warn(
    { episode_bytes: most },
    `--episode-bytes is lowered to fit Node's heap; set NODE_OPTIONS=--max-old-space-size=${megabytes} to have all of it`,
  );
  return { ...limits, episode_bytes: most };
}
