import { Counter, collectDefaultMetrics, Gauge, Registry } from "prom-client";
import type { Gym, GymStats } from "./gym.js";

type Reading = number | Iterable<readonly [string, number]>;

interface Definition {
  readonly name: string;
  readonly help: string;
  readonly label?: string;
  readonly read: (stats: GymStats) => Reading;
}

const DEFINITIONS: readonly Definition[] = [
  { name: "calls_total", help: "Requests, by call", label: "call", read: (s) => s.calls },
  { name: "errors_total", help: "Errors, by code", label: "code", read: (s) => s.errors },
  { name: "pending_requests", help: "Requests under way", read: (s) => s.pendingRequests },
  { name: "open_episodes", help: "Episodes held", read: (s) => s.openEpisodes },
  { name: "episode_bytes", help: "Estimated memory of the episodes held", read: (s) => s.episodeBytes },
  { name: "live_bytes", help: "Estimated memory of live state", read: (s) => s.liveBytes },
  { name: "live_dropped_total", help: "Live state dropped to make room", read: (s) => s.liveDropped },
  { name: "leases_expired_total", help: "Episodes reclaimed when idle", read: (s) => s.leasesExpired },
  { name: "records_written_total", help: "Records stored", read: (s) => s.recordsWritten },
  { name: "records_lost_total", help: "Records that could not be stored", read: (s) => s.recordsLost },
  { name: "record_writes_failed_total", help: "Failed writes of records", read: (s) => s.recordWritesFailed },
  { name: "store_bytes", help: "Size of the store at the last write", read: (s) => s.storeBytes },
  { name: "sandbox", help: "Counts of the sandbox", label: "stat", read: (s) => Object.entries(s.sandbox) },
];

/** Prometheus metrics. They are read from the gym at each scrape, so they cost a step nothing. */
export function createMetrics(gym: Gym): Registry {
  const register = new Registry();
  collectDefaultMetrics({ register });
  for (const { name, help, label, read } of DEFINITIONS) {
    const settings = {
      name: `zerogym_${name}`,
      help,
      labelNames: label ? [label] : [],
      registers: [register],
      collect(this: Pick<Counter, "reset" | "inc">): void {
        this.reset();
        const reading = read(gym.stats());
        if (typeof reading === "number") this.inc(reading);
        else for (const [value, count] of reading) this.inc({ [label as string]: value }, count);
      },
    };
    if (name.endsWith("_total")) new Counter(settings);
    else new Gauge(settings);
  }
  return register;
}
