import type { GymError } from "../../core/errors.js";
import type { Caller } from "../sandbox.js";
import type { Request, Result } from "./protocol.js";

/** A request on its way through the lanes. Exactly one of `resolve` and `reject` is called, once. */
export interface Job {
  readonly request: Request;
  readonly language: "python" | "javascript";
  readonly hashSeed: 0 | 1;
  readonly caller: Caller;
  resolve(result: Result): void;
  reject(error: GymError): void;
}

/** One attempt at some work in the fork lane. */
export interface Run {
  readonly cpuSeconds: number;
  readonly blockedSeconds: number;
  /** Counted in samples, so that a pause of the server or the machine is not charged to the work. */
  readonly wallSeconds: number;
  /** Set when the machine has for too long not given the run its CPU time. */
  readonly overdue: boolean;
  /** Looks at the run, `seconds` after the last look, and holds it to its limits. */
  sample(seconds: number): void;
  lowerPriority(): void;
  /** Stops the run until its work is next started, if it can. */
  pause?(): boolean;
  /** Ends the run without an ending. */
  abandon(): void;
}

export type Ending =
  | { readonly kind: "result"; deliver(): void }
  /** The process died in a way that its code can cause. The result stands if it does so again. */
  | { readonly kind: "died"; deliver(): void }
  /** The work must start over, through no fault. */
  | { readonly kind: "again" }
  /** Something outside killed the process. */
  | { readonly kind: "killed" };

/** What the fork lane schedules. It may be started several times. */
export interface Work {
  prepare(): Promise<(onEnd: (ending: Ending) => void) => Run>;
  reject(error: GymError): void;
}

/** Totals since the start. */
export interface Counters {
  reused_runs: number;
  fork_runs: number;
  trials: number;
  notebook_calls: number;
  /** Calls that ran again, to rebuild a notebook. */
  replayed_calls: number;
  notebook_clones: number;
  slow_runs: number;
  timeouts: number;
  worker_deaths: number;
  overloads: number;
  cancelled_runs: number;
}
