import { GymError } from "../../core/errors.js";
import type { WorkerProcess } from "./worker-process.js";
import type { WorkerSource } from "./worker-source.js";

const TRIES = 3;

/** Single-use JavaScript workers. Node is slow to start, so from the first use on one is started ahead. */
export class NodeSpares {
  readonly #source: WorkerSource;
  #spare: Promise<WorkerProcess | undefined> | undefined;

  constructor(source: WorkerSource) {
    this.#source = source;
  }

  async take(): Promise<WorkerProcess> {
    const next = this.#spare ?? this.#start();
    this.#spare = this.#start().catch(() => undefined);
    let worker = await next;
    for (let tries = 1; !worker?.running && tries < TRIES; tries++) worker = await this.#start();
    if (worker?.running) return worker;
    throw new GymError("UNAVAILABLE", "Node does not start in the sandbox, so JavaScript cannot run.");
  }

  async #start(): Promise<WorkerProcess | undefined> {
    const worker = await this.#source.fork("javascript");
    return new Promise((resolve) => {
      worker.onReply = () => resolve(worker);
      worker.onDeath = () => resolve(undefined);
      worker.send([]);
    });
  }
}
