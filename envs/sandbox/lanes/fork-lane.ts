import { GymError } from "../../core/errors.js";
import { FairQueue } from "../../core/fair-queue.js";
import type { Caller } from "../sandbox.js";
import type { Counters, Ending, Run, Work } from "./job.js";

const SAMPLE_MS = 20;
/** A run that has computed or blocked this long counts as slow. */
const SLOW_SECONDS = 0.04;
/** Slow runs that together get less than this share of one core are starved by other programs. */
const STARVED_SHARE = 0.25;
const STARVED_AFTER_SECONDS = 1;
const MAX_KILLS = 4;

interface Entry {
  readonly job: Work;
  readonly caller: Caller;
  pace: "quick" | "slow";
  /** Cleared once low priority has starved the job. */
  yields: boolean;
  /** The most slow runs that this one has shared the machine with, itself included. */
  mostAtOnce: number;
  deaths: number;
  kills: number;
}

/**
 * Runs each job in a process of its own. Quick and slow jobs have separate places and queues: a job that
 * proves slow gives up its quick place, and runs on at low priority or waits for a slow one.
 */
export class ForkLane {
  readonly #counters: Counters;
  readonly #places: Record<Entry["pace"], number>;
  readonly #taken = { quick: 0, slow: 0 };
  readonly #waiting = { quick: new FairQueue<Entry>(), slow: new FairQueue<Entry>() };
  readonly #runs = new Map<Entry, Run>();
  #sampler: NodeJS.Timeout | undefined;

  constructor(workers: number, counters: Counters) {
    this.#counters = counters;
    this.#places = { quick: 2 * workers, slow: Math.max(8, 2 * workers) };
  }

  get workers(): number {
    return this.#runs.size;
  }

  add(job: Work, pace: Entry["pace"], caller: Caller): void {
    if (pace === "slow") this.#counters.slow_runs++;
    this.#waiting[pace].push({ job, caller, pace, yields: true, mostAtOnce: 1, deaths: 0, kills: 0 });
    this.#dispatch();
  }

  close(error: GymError): void {
    const waiting = Object.values(this.#waiting).flatMap((queue) => queue.remove(() => true));
    for (const entry of [...waiting, ...this.#runs.keys()]) entry.job.reject(error);
    for (const entry of this.#runs.keys()) this.#leave(entry);
  }

  #dispatch(): void {
    for (const pace of ["quick", "slow"] as const) {
      while (this.#taken[pace] < this.#places[pace]) {
        const entry = this.#waiting[pace].shift();
        if (!entry) break;
        if (entry.caller.gone) this.#cancel(entry);
        else void this.#start(entry);
      }
    }
  }

  #cancel(entry: Entry): void {
    this.#counters.cancelled_runs++;
    entry.job.reject(new GymError("UNAVAILABLE", "The run was cancelled, since its caller has gone."));
  }

  async #start(entry: Entry): Promise<void> {
    this.#taken[entry.pace]++;
    try {
      const run = (await entry.job.prepare())((ending) => this.#ended(entry, ending));
      if (entry.pace === "slow" && entry.yields) run.lowerPriority();
      this.#runs.set(entry, run);
      this.#sampler ??= this.#startSampler();
    } catch (error) {
      this.#taken[entry.pace]--;
      entry.job.reject(GymError.from(error));
      this.#dispatch();
    }
  }

  #ended(entry: Entry, ending: Ending): void {
    this.#leave(entry);
    if (ending.kind === "died" || ending.kind === "killed") this.#counters.worker_deaths++;
    if (ending.kind === "killed") {
      if (++entry.kills < MAX_KILLS) this.#requeue(entry);
      else entry.job.reject(new GymError("UNAVAILABLE", "Workers keep being killed. Is memory short?"));
    } else if (ending.kind === "again" || (ending.kind === "died" && ++entry.deaths === 1))
      this.#requeue(entry);
    else ending.deliver();
    this.#dispatch();
  }

  #startSampler(): NodeJS.Timeout {
    let last = performance.now();
    return setInterval(() => {
      const seconds = Math.min(performance.now() - last, 5 * SAMPLE_MS) / 1000;
      last = performance.now();
      for (const [entry, run] of [...this.#runs]) {
        run.sample(seconds);
        if (this.#runs.get(entry) === run) this.#review(entry, run);
      }
      for (const queue of Object.values(this.#waiting)) {
        for (const entry of queue.remove((caller) => caller.gone)) this.#cancel(entry);
      }
      this.#dispatch();
      if (this.#runs.size > 0) return;
      clearInterval(this.#sampler);
      this.#sampler = undefined;
    }, SAMPLE_MS);
  }

  #review(entry: Entry, run: Run): void {
    const used = run.cpuSeconds + run.blockedSeconds;
    entry.mostAtOnce = Math.max(entry.mostAtOnce, this.#taken.slow);
    if (entry.caller.gone) {
      this.#leave(entry);
      this.#cancel(entry);
    } else if (run.overdue) {
      this.#leave(entry);
      entry.job.reject(new GymError("OVERLOADED", "The machine is too busy to run code. Try again."));
    } else if (entry.pace === "quick") {
      if (used >= SLOW_SECONDS) this.#slowDown(entry, run);
    } else if (entry.yields && isStarved(used * entry.mostAtOnce, run.wallSeconds)) {
      // Only root can raise a priority again, so the job starts over.
      this.#leave(entry);
      entry.yields = false;
      this.#requeue(entry);
    }
  }

  #slowDown(entry: Entry, run: Run): void {
    this.#counters.slow_runs++;
    if (this.#taken.slow < this.#places.slow) {
      this.#taken.quick--;
      this.#taken.slow++;
      run.lowerPriority();
    } else {
      if (run.pause?.()) this.#runs.delete(entry);
      this.#leave(entry);
      this.#waiting.slow.push(entry);
    }
    entry.pace = "slow";
  }

  #leave(entry: Entry): void {
    this.#runs.get(entry)?.abandon();
    this.#runs.delete(entry);
    this.#taken[entry.pace]--;
  }

  #requeue(entry: Entry): void {
    this.#waiting[entry.pace].restore(entry);
  }
}

function isStarved(usedSeconds: number, wallSeconds: number): boolean {
  return wallSeconds > STARVED_AFTER_SECONDS && usedSeconds < STARVED_SHARE * wallSeconds;
}
