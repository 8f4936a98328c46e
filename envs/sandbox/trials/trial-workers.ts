import type { Grant } from "../lanes/protocol.js";
import type { WorkerProcess } from "../lanes/worker-process.js";
import type { WorkerSource } from "../lanes/worker-source.js";
import type { Role } from "../trial.js";

/** Every worker has this much room for an input or a result. One with more is never kept. */
export const USUAL_ROOM = 16 << 20;
/** A kept worker that has used up its CPU time dies, and the trial that it was in starts over. */
const MIN_LIFE_SECONDS = 60;

/** Processes for trials. Those that ran only allow-listed code are kept, and never change their role. */
export class TrialWorkers {
  /** False when every trial is to have new processes. */
  readonly shares: boolean;
  readonly #source: WorkerSource;
  readonly #size: number;
  readonly #idle: Record<Role, Set<WorkerProcess>> = { player: new Set(), judge: new Set() };

  constructor(source: WorkerSource, size: number, shares: boolean) {
    this.#source = source;
    this.#size = size;
    this.shares = shares;
  }

  fresh({ room, seconds }: Grant): Promise<WorkerProcess> {
    return this.#source.fork("trial", {
      room: Math.max(room, USUAL_ROOM),
      seconds: Math.max(seconds, MIN_LIFE_SECONDS),
    });
  }

  used(role: Role): WorkerProcess | undefined {
    for (const worker of this.#idle[role]) {
      this.#idle[role].delete(worker);
      if (worker.running) return worker;
    }
    return undefined;
  }

  keep(role: Role, worker: WorkerProcess): void {
    worker.onReply = () => worker.kill();
    worker.onDeath = () => {};
    if (this.#idle[role].size < this.#size) this.#idle[role].add(worker);
    else worker.kill();
  }
}
