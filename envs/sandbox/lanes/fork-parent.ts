import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { createServer, type Socket } from "node:net";
import { constants } from "node:os";
import { createInterface } from "node:readline";
import { GymError } from "../../core/errors.js";
import { packagePath } from "../../core/package-root.js";
import type { Origins } from "../libraries.js";
import type { RunLimits, SandboxInfo } from "../sandbox.js";
import { nodeCommand } from "./node-command.js";
import type { Grant, WorkerKind } from "./protocol.js";
import { type Clones, type ExitCode, type Reaper, WorkerProcess } from "./worker-process.js";

export interface ParentSettings {
  readonly python: string;
  /** Whether the interpreter's installed packages can be imported. */
  readonly packages: boolean;
  readonly confined: boolean;
  readonly limits: RunLimits;
  readonly allowedImports: readonly string[];
  readonly extraImports: readonly string[];
  /** Installed modules that can be imported even where `packages` is off. */
  readonly libraries?: Origins;
  /** Those of them that the parent loads, for all its workers to share. */
  readonly preload?: readonly string[];
  /** Whether its workers are notebooks. */
  readonly notebooks?: boolean;
}

/** The CPU time that a job may take in the reused worker before it moves to a fork. */
const SLICE_SECONDS = 0.02;
/** A notebook that has not copied itself by then is ended, and built again from its log. */
const CLONE_MS = 5000;
const KILLED: ExitCode = -constants.signals.SIGKILL;
/** An abstract socket's name at full length, since releases of Node differ in how they pad a shorter one. */
const ADDRESS_CHARS = 107;
/** Room for a stripped program in a reply. */
const SOURCE_CHARS = 32 << 20;

interface Pending<T> {
  resolve(value: T): void;
  reject(error: GymError): void;
}

/** A warm Python process that forks confined workers. Each worker calls back on a socket of its own. */
export class ForkParent implements Reaper {
  readonly ready: Promise<SandboxInfo["confinement"]>;
  readonly exited: Promise<void>;
  alive = true;
  started = false;
  canClone = false;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #secret = randomBytes(16).toString("hex");
  readonly #listener = createServer((socket) => this.#greet(socket));
  readonly #sockets = new Set<Socket>();
  readonly #forks = new Map<number, Pending<WorkerProcess>>();
  readonly #examined = new Map<number, (code: ExitCode) => void>();
  readonly #maxLineChars: number;
  #lastTicket = 0;
  #commands = "";

  constructor(settings: ParentSettings, hashSeed: number) {
    // JSON writes a character in at most six.
    this.#maxLineChars = 6 * settings.limits.output_bytes + SOURCE_CHARS;
    const address = `zerogym-${randomBytes(64).toString("hex")}`.slice(0, ADDRESS_CHARS);
    this.#listener.listen({ path: `\0${address}`, exclusive: true }).on("error", () => this.close());
    this.#child = spawn(settings.python, [...(settings.packages ? [] : ["-S"]), "-m", "worker"], {
      cwd: packagePath("envs/sandbox"),
      env: environment(hashSeed),
    });
    this.#child.stdin.on("error", () => {});
    this.#child.stdin.write(`${JSON.stringify(this.#describe(settings, address))}\n`);
    this.exited = new Promise<void>((resolve) => {
      this.#child.on("close", resolve).on("error", () => resolve());
    }).then(() => this.#release());
    this.ready = new Promise((resolve, reject) => this.#listen({ resolve, reject }));
  }

  /** The forks that were asked for and have not come yet. */
  get backlog(): number {
    return this.#forks.size;
  }

  async fork(kind: WorkerKind, grant?: Grant): Promise<WorkerProcess> {
    if (!this.started) await this.ready;
    if (!this.alive) throw parentGone();
    const worker = this.#expect();
    this.#command(`fork ${kind} ${this.#lastTicket} ${grant?.room ?? 0} ${grant?.seconds ?? 0}`);
    return worker;
  }

  async clone(pid: number): Promise<Clones> {
    if (!this.alive) return [undefined, undefined];
    const both = [this.#expect(), this.#expect()].map((worker) => worker.catch(() => undefined));
    this.#command(`clone ${pid} ${this.#lastTicket - 1} ${this.#lastTicket}`);
    const timer = setTimeout(() => this.#command(`abort ${pid}`), CLONE_MS);
    const [own, copy] = await Promise.all(both);
    clearTimeout(timer);
    if (!own || !copy) this.#command(`abort ${pid}`);
    if (!own) this.drop(pid);
    return [own, copy];
  }

  drop(pid: number): void {
    this.#command(`drop ${pid}`);
  }

  lowerPriority(pid: number): void {
    this.#command(`lower ${pid}`);
  }

  examine(pid: number): Promise<ExitCode> {
    if (!this.alive) return Promise.resolve(KILLED);
    this.#command(`examine ${pid}`);
    return new Promise((resolve) => this.#examined.set(pid, resolve));
  }

  close(): Promise<void> {
    this.#child.kill("SIGKILL");
    return this.exited;
  }

  /** The worker that calls back with the next ticket. */
  #expect(): Promise<WorkerProcess> {
    return new Promise((resolve, reject) => this.#forks.set(++this.#lastTicket, { resolve, reject }));
  }

  #describe(settings: ParentSettings, address: string): object {
    const node = nodeCommand(settings.limits.memory_bytes);
    return {
      address,
      secret: this.#secret,
      confined: settings.confined,
      cpu_seconds: settings.limits.cpu_seconds,
      slice_seconds: Math.min(SLICE_SECONDS, settings.limits.cpu_seconds),
      memory_bytes: settings.limits.memory_bytes,
      output_bytes: settings.limits.output_bytes,
      allowed_imports: settings.allowedImports,
      extra_imports: settings.extraImports,
      libraries: settings.libraries ?? {},
      preload: settings.preload ?? [],
      notebooks: settings.notebooks ?? false,
      node_command: node.command,
      node_paths: node.paths,
      node_reserved_bytes: node.reservedBytes,
    };
  }

  #command(line: string): void {
    if (this.#commands === "") {
      setImmediate(() => {
        if (this.alive) this.#child.stdin.write(this.#commands);
        this.#commands = "";
      });
    }
    this.#commands += `${line}\n`;
  }

  #listen(start: Pending<SandboxInfo["confinement"]>): void {
    let stderr = "";
    this.#child.stderr.on("data", (chunk) => {
      stderr = (stderr + chunk).slice(-2000);
    });
    void this.exited.then(() => {
      start.reject(
        new GymError("UNAVAILABLE", `The sandbox's Python ended while starting. ${stderr}`.trim()),
      );
    });
    createInterface(this.#child.stdout).on("line", (line) => {
      const [event, subject, detail] = parseEvent(line);
      if (event === "ready") [this.started, this.canClone] = [true, detail];
      if (event === "ready") start.resolve(subject);
      if (event === "refused") start.reject(new GymError("INVALID_OPTIONS", subject));
      if (event === "ended") take(this.#examined, subject)?.(detail);
      if (event === "unforked") {
        take(this.#forks, subject)?.reject(new GymError("UNAVAILABLE", `Cannot start a worker: ${detail}`));
      }
    });
  }

  /** Any local process can connect to an abstract socket, so a worker's first line holds the secret. */
  #greet(socket: Socket): void {
    this.#sockets.add(socket);
    socket.on("error", () => {}).on("close", () => this.#sockets.delete(socket));
    socket.setEncoding("utf8").once("data", (chunk: string) => {
      const [greeting = "", secret, ticket, pid] = /^(\w+) (\d+) (\d+)\n/.exec(chunk) ?? [];
      const pending = secret === this.#secret ? take(this.#forks, Number(ticket)) : undefined;
      if (!pending || greeting.length !== chunk.length) socket.destroy();
      pending?.resolve(new WorkerProcess(Number(pid), socket, this, this.#maxLineChars));
    });
  }

  #release(): void {
    this.alive = false;
    this.#listener.close();
    for (const socket of this.#sockets) socket.destroy();
    for (const pending of this.#forks.values()) pending.reject(parentGone());
    for (const resolve of this.#examined.values()) resolve(KILLED);
  }
}

function parentGone(): GymError {
  return new GymError("UNAVAILABLE", "The sandbox's fork parent ended. Try again.");
}

/** A package that prints while it loads writes lines that are not events. */
function parseEvent(line: string) {
  try {
    return [...JSON.parse(line)];
  } catch {
    return [];
  }
}

function take<T>(map: Map<number, T>, key: number): T | undefined {
  const value = map.get(key);
  map.delete(key);
  return value;
}

/** Nothing of the server's environment is passed on, but where the interpreter finds its libraries. */
function environment(hashSeed: number): NodeJS.ProcessEnv {
  return {
    LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH,
    PYTHONHASHSEED: String(hashSeed),
    PYTHONUTF8: "1",
    TZ: "UTC0",
    OMP_NUM_THREADS: "1",
    OPENBLAS_NUM_THREADS: "1",
    MKL_NUM_THREADS: "1",
  };
}
