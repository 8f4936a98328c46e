import type { Socket } from "node:net";
import { constants } from "node:os";
import { GARBLED, parseReply, type Reply } from "./protocol.js";

/** An exit status, or a signal's number with a minus sign. */
export type ExitCode = number;

const { SIGABRT, SIGSEGV, SIGILL, SIGTRAP } = constants.signals;
/** How compiled code gives up, besides with an exit status. */
const ABORTS = new Set([-SIGABRT, -SIGSEGV, -SIGILL, -SIGTRAP]);

export type Clones = readonly [own: WorkerProcess | undefined, copy: WorkerProcess | undefined];

/** What a worker needs from the process that forked it. */
export interface Reaper {
  /** Kills the worker and forgets it. */
  drop(pid: number): void;
  /** Lets the worker run only on a core that nothing else wants. */
  lowerPriority(pid: number): void;
  /** Kills the worker unless it has ended already, and tells how it ended. */
  examine(pid: number): Promise<ExitCode>;
  /** Whether the kernel lets a notebook's process be copied. */
  readonly canClone: boolean;
  /** Lets a stopped worker go on and copy itself once. It and its copy come back on new sockets, or not at all. */
  clone(pid: number): Promise<Clones>;
}

/** One confined process, and the socket that only it holds. */
export class WorkerProcess {
  onReply: (reply: Reply) => void = () => {};
  /** Called once if the process ends before `kill`. */
  onDeath: (code: ExitCode) => void = () => {};
  /** A longer line is garbled. */
  maxLineChars: number;
  readonly pid: number;
  readonly #socket: Socket;
  readonly #reaper: Reaper;
  #partial = "";
  /** The module whose compiled code the process is loading. */
  #loading = "";
  #state: "running" | "dying" | "ended" = "running";

  constructor(pid: number, socket: Socket, reaper: Reaper, maxLineChars: number) {
    this.pid = pid;
    this.#socket = socket;
    this.#reaper = reaper;
    this.maxLineChars = maxLineChars;
    socket.on("data", (chunk: string) => this.#receive(chunk));
    socket.on("close", () => void this.#closed());
  }

  get running(): boolean {
    return this.#state === "running";
  }

  /** Set once nothing more will be heard of the process. */
  get ended(): boolean {
    return this.#state === "ended";
  }

  send(requests: readonly (readonly unknown[])[]): void {
    this.#socket.write(`${JSON.stringify(requests)}\n`);
  }

  /** The process is reaped only on command, so while it counts as running its id is its own. */
  signal(name: "SIGSTOP" | "SIGCONT"): void {
    try {
      if (this.running) process.kill(this.pid, name);
    } catch {
      // It has ended with its parent, and its socket is about to say so.
    }
  }

  get canClone(): boolean {
    return this.running && this.#reaper.canClone;
  }

  /** Copies a stopped notebook. This object then stands for neither process. */
  clone(): Promise<Clones> {
    this.send([["clone"]]);
    this.#state = "ended";
    return this.#reaper.clone(this.pid).finally(() => this.#socket.destroy());
  }

  lowerPriority(): void {
    if (this.running) this.#reaper.lowerPriority(this.pid);
  }

  /** Ends the process. Neither callback is called afterwards. */
  kill(): void {
    if (this.running) this.#reaper.drop(this.pid);
    this.#state = "ended";
    this.#socket.destroy();
  }

  #receive(chunk: string): void {
    let start = 0;
    for (let end = chunk.indexOf("\n"); end >= 0 && this.running; end = chunk.indexOf("\n", start)) {
      const line = this.#partial + chunk.slice(start, end);
      this.#partial = "";
      start = end + 1;
      const reply = parseReply(line);
      if (reply.kind === "loading") this.#loading = reply.text;
      else this.onReply(reply);
    }
    this.#partial += chunk.slice(start);
    if (this.running && this.#partial.length > this.maxLineChars) this.onReply(GARBLED);
  }

  async #closed(): Promise<void> {
    if (!this.running) return;
    this.#state = "dying";
    const code = await this.#reaper.examine(this.pid);
    if (this.#state === "dying" && this.#loading && (code >= 0 || ABORTS.has(code))) {
      this.onReply({
        kind: "exception",
        text: `ImportError: ${this.#loading} cannot be loaded in the sandbox`,
      });
    }
    if (this.#state === "dying") this.onDeath(code);
  }
}
