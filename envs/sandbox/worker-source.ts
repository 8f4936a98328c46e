import { GymError } from "../core/errors.js";
import { ForkParent, type ParentSettings } from "./fork-parent.js";
import type { WorkerKind } from "./protocol.js";
import type { WorkerProcess } from "./worker-process.js";

const TRIES = 3;

export function sandboxClosed(): GymError {
  return new GymError("UNAVAILABLE", "The sandbox is closed.");
}

/** Workers with one hash seed. The fork parent starts on first use, and again whenever it has died. */
export class WorkerSource {
  readonly #settings: ParentSettings;
  readonly #hashSeed: number;
  #parent: ForkParent | undefined;
  #closed = false;

  constructor(settings: ParentSettings, hashSeed: number) {
    this.#settings = settings;
    this.#hashSeed = hashSeed;
  }

  parent(): ForkParent {
    if (this.#closed) throw sandboxClosed();
    if (!this.#parent?.alive) this.#parent = new ForkParent(this.#settings, this.#hashSeed);
    return this.#parent;
  }

  async fork(kind: WorkerKind): Promise<WorkerProcess> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.parent().fork(kind);
      } catch (error) {
        if (tries === TRIES)
          throw new GymError("UNAVAILABLE", GymError.from(error).message, { cause: error });
      }
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#parent?.close();
  }
}
