import { GymError } from "../../core/errors.js";
import { ForkParent, type ParentSettings } from "./fork-parent.js";
import type { Grant, WorkerKind } from "./protocol.js";
import type { WorkerProcess } from "./worker-process.js";

const TRIES = 3;
const PROBE_MS = 1000;

export function sandboxClosed(): GymError {
  return new GymError("UNAVAILABLE", "The sandbox is closed.");
}

/** Workers with one hash seed. The fork parent starts on first use, and again whenever it has died. */
export class WorkerSource {
  readonly #settings: ParentSettings;
  readonly #hashSeed: number;
  #parent: ForkParent | undefined;
  #closed = false;
  /** Runs while no worker can be started, to learn when one can again. */
  #probe: NodeJS.Timeout | undefined;

  constructor(settings: ParentSettings, hashSeed: number) {
    this.#settings = settings;
    this.#hashSeed = hashSeed;
  }

  get working(): boolean {
    return this.#probe === undefined;
  }

  parent(): ForkParent {
    if (this.#closed) throw sandboxClosed();
    if (!this.#parent?.alive) this.#parent = new ForkParent(this.#settings, this.#hashSeed);
    return this.#parent;
  }

  async fork(kind: WorkerKind, grant?: Grant): Promise<WorkerProcess> {
    for (let tries = 1; ; tries++) {
      try {
        const worker = await this.parent().fork(kind, grant);
        this.#stopProbing();
        return worker;
      } catch (error) {
        if (tries < TRIES) continue;
        if (!this.#closed) this.#probe ??= setInterval(() => this.#tryOnce(), PROBE_MS).unref();
        throw new GymError("UNAVAILABLE", GymError.from(error).message, { cause: error });
      }
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#stopProbing();
    await this.#parent?.close();
  }

  #tryOnce(): void {
    this.fork("fresh").then(
      (worker) => worker.kill(),
      () => {},
    );
  }

  #stopProbing(): void {
    clearInterval(this.#probe);
    this.#probe = undefined;
  }
}
