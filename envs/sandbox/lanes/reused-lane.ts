import { constants } from "node:os";
import { GymError } from "../../core/errors.js";
import { Queue } from "../../core/queue.js";
import type { Counters, Job } from "./job.js";
import type { Reply } from "./protocol.js";
import type { ExitCode, WorkerProcess } from "./worker-process.js";
import type { WorkerSource } from "./worker-source.js";

/** Why a job leaves this lane: its program can never run here, this run cannot, or it outlasted its slice. */
export type Referral = "program" | "run" | "slow";

/** A worker holds up to two batches, so that it has work while the server is busy. */
const BATCH_JOBS = 128;
/** Shareable code cannot block, so a worker that is silent this long was stopped from outside. */
const SILENCE_MS = 10_000;

interface Seat {
  readonly worker: WorkerProcess;
  /** Sent and not yet answered. The first is the one that runs. */
  readonly jobs: Queue<Job>;
  heard: boolean;
}

/** Runs quick, shareable jobs in batches on long-lived workers. Any other job is referred to a fork. */
export class ReusedLane {
  readonly #source: WorkerSource;
  readonly #size: number;
  readonly #counters: Counters;
  readonly #refer: (job: Job, why: Referral) => void;
  readonly #waiting = new Queue<Job>();
  readonly #seats = new Set<Seat>();
  readonly #watchdog = setInterval(() => this.#replaceSilent(), SILENCE_MS).unref();
  #starting = 0;
  #scheduled = false;

  constructor(
    source: WorkerSource,
    size: number,
    counters: Counters,
    refer: (job: Job, why: Referral) => void,
  ) {
    this.#source = source;
    this.#size = size;
    this.#counters = counters;
    this.#refer = refer;
  }

  get workers(): number {
    return this.#seats.size;
  }

  add(job: Job): void {
    this.#waiting.push(job);
    this.#schedule();
  }

  close(error: GymError): void {
    clearInterval(this.#watchdog);
    for (const seat of this.#seats) this.#waiting.restore(this.#vacate(seat));
    this.#rejectWaiting(error);
  }

  /** Waits for the end of the tick, so that calls made together travel together. */
  #schedule(): void {
    if (this.#scheduled || this.#waiting.length === 0) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      this.#dispatch();
    });
  }

  #dispatch(): void {
    const seats = [...this.#seats].sort((a, b) => a.jobs.length - b.jobs.length);
    const idle = seats.filter((seat) => seat.jobs.length === 0).length;
    const wanted = Math.min(this.#size - seats.length, this.#waiting.length - idle);
    while (this.#starting < wanted) void this.#start();
    const share = Math.min(BATCH_JOBS, Math.ceil(this.#waiting.length / (seats.length + this.#starting)));
    for (const seat of seats) {
      if (seat.jobs.length > BATCH_JOBS || this.#waiting.length === 0) return;
      const batch = this.#waiting.take(share);
      for (const job of batch) seat.jobs.push(job);
      seat.heard = true;
      seat.worker.send(batch.map((job) => job.request));
    }
  }

  async #start(): Promise<void> {
    this.#starting++;
    try {
      const seat: Seat = { worker: await this.#source.fork("reused"), jobs: new Queue(), heard: true };
      seat.worker.onReply = (reply) => this.#answered(seat, reply);
      seat.worker.onDeath = (code) => this.#died(seat, code);
      this.#seats.add(seat);
      this.#schedule();
    } catch (error) {
      if (this.#seats.size === 0) this.#rejectWaiting(GymError.from(error));
    } finally {
      this.#starting--;
    }
  }

  #answered(seat: Seat, reply: Reply): void {
    const job = seat.jobs.shift();
    seat.heard = true;
    if (job && reply.kind === "fork") this.#refer(job, reply.text === "program" ? "program" : "run");
    else if (job) {
      this.#counters.reused_runs++;
      job.resolve(reply);
    }
    if (seat.jobs.length <= BATCH_JOBS) this.#schedule();
  }

  #died(seat: Seat, code?: ExitCode): void {
    const slow = code === -constants.signals.SIGPROF;
    // A worker leaves with status 0 when a job turns out to need a fork.
    if (!slow && code !== 0) this.#counters.worker_deaths++;
    const [suspect, ...innocent] = this.#vacate(seat);
    if (suspect) this.#refer(suspect, slow ? "slow" : "run");
    this.#waiting.restore(innocent);
    this.#schedule();
  }

  #replaceSilent(): void {
    for (const seat of this.#seats) {
      if (!seat.heard && seat.jobs.length > 0) this.#died(seat);
      seat.heard = false;
    }
  }

  #vacate(seat: Seat): Job[] {
    this.#seats.delete(seat);
    seat.worker.kill();
    return seat.jobs.take(Number.POSITIVE_INFINITY);
  }

  #rejectWaiting(error: GymError): void {
    for (const job of this.#waiting.take(Number.POSITIVE_INFINITY)) job.reject(error);
  }
}
