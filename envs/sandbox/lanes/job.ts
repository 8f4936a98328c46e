import type { GymError } from "../../core/errors.js";
import type { Request, Result } from "./protocol.js";

/** A request on its way through the lanes. Exactly one of `resolve` and `reject` is called, once. */
export interface Job {
  readonly request: Request;
  readonly language: "python" | "javascript";
  readonly hashSeed: 0 | 1;
  resolve(result: Result): void;
  reject(error: GymError): void;
}

/** Totals since the start. */
export interface Counters {
  reused_runs: number;
  fork_runs: number;
  slow_runs: number;
  timeouts: number;
  worker_deaths: number;
  overloads: number;
}
