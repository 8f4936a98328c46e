import { readdirSync } from "node:fs";
import { usageOf } from "../lanes/usage.js";
import type { WorkerProcess } from "../lanes/worker-process.js";
import type { WorkerSource } from "../lanes/worker-source.js";
import { Footprint } from "./footprint.js";

/** The three standard ones and the socket. */
const OWN_DESCRIPTORS = 4;

/** The process of a notebook. It is stopped between calls, so that its code computes only while it is timed. */
export class NotebookProcess {
  readonly source: WorkerSource;
  /** The CPU time that it had used when it was last stopped. */
  cpuSeconds = 0;
  /** Only root can raise a priority again, so this lasts, and copies have it too. */
  lowered = false;
  #worker: WorkerProcess;
  #ended = false;
  readonly #footprint: Footprint;
  readonly #all: Set<NotebookProcess>;

  /** It is in `all` until it ends. */
  constructor(worker: WorkerProcess, source: WorkerSource, all: Set<NotebookProcess>, inheritedBytes = 0) {
    this.#worker = worker;
    this.source = source;
    this.#footprint = new Footprint(worker.pid, inheritedBytes);
    this.#all = all.add(this);
  }

  get worker(): WorkerProcess {
    return this.#worker;
  }

  get bytes(): number {
    return this.#ended ? 0 : this.#footprint.bytes;
  }

  /** Copies would share the position in a file that the code has left open. */
  get canClone(): boolean {
    try {
      return this.#worker.canClone && readdirSync(`/proc/${this.#worker.pid}/fd`).length <= OWN_DESCRIPTORS;
    } catch {
      return false;
    }
  }

  /** Stops the process until its next call. */
  rest(): void {
    this.#worker.signal("SIGSTOP");
    this.#worker.onReply = this.#worker.onDeath = () => this.end();
    const usage = usageOf(this.#worker.pid);
    if (!usage) return;
    this.cpuSeconds = usage.cpuSeconds;
    this.#footprint.update(usage);
  }

  /** When no copy comes, this process may have ended too. */
  async clone(): Promise<NotebookProcess | undefined> {
    const [own, other] = await this.#worker.clone();
    if (own) this.#worker = own;
    if (own && !this.#ended) this.rest();
    else this.end();
    if (!other) return undefined;
    const copy = new NotebookProcess(other, this.source, this.#all, this.bytes);
    copy.lowered = this.lowered;
    copy.rest();
    return copy;
  }

  end(): void {
    this.#ended = true;
    this.#worker.kill();
    this.#all.delete(this);
  }
}
