import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { GymError } from "../../../envs/core/errors.js";
import { FairQueue } from "../../../envs/core/fair-queue.js";
import type { JsonObject } from "../../../envs/core/json.js";
import { ANYONE, type Caller } from "../../../envs/sandbox/sandbox.js";
import { type Call, cancelled, Host, type HostOwner } from "./host.js";
import type { HostSettings } from "./settings.js";

/** A file as the server read it, in base64, or with no content the name of a module. */
export type Source = { readonly path: string; readonly content?: string };

/** Runs calls of loaded Python. A failure is a `GymError` that starts with `subject`. */
export interface Runner {
  call<T>(subject: string, request: JsonObject, caller?: Caller): Promise<T>;
}

const DEFAULT_SECONDS = 30;
const LOAD_SECONDS = 110;
const LARGEST_BATCH = 256;
/** Calls that have waited this long start more hosts. */
const WAIT_MS = 50;
const CHANGED = "a new Python process has loaded other code than the first did; start the server again";
const HOW_TO_INSTALL =
  "Loaded Python needs an interpreter that has the zerogym package; name one with --host-python";

/** Starts hosts as they are needed, and sends them the calls of each turn of the event loop together. Callers take turns. */
export class HostPool implements Runner {
  readonly #python: string;
  readonly #most: number;
  readonly #seconds: number;
  readonly #sources: readonly Source[];
  /** Where hosts keep the user's modules as they first were. That of Python's `launch` outlasts a restart. */
  readonly #folder = process.env.ZEROGYM_CODE_FOLDER || join(tmpdir(), `zerogym-code-${randomUUID()}`);
  #digest: string | undefined;
  readonly #owner: HostOwner;
  readonly #all = new Set<Host>();
  readonly #idle: Host[] = [];
  #starting = 0;
  readonly #queue = new FairQueue<Call>();
  /** Shrinks when hosts give calls back, so that slow calls are not sent to and fro. */
  #batch = LARGEST_BATCH;
  #scheduled = false;
  #growth: NodeJS.Timeout | undefined;
  /** Whether a call has been waiting ever since `#growth` was set. */
  #backlog = false;
  #closed = false;

  constructor(sources: readonly Source[], settings: HostSettings, ask: HostOwner["ask"]) {
    this.#sources = sources;
    this.#python = settings.python || process.env.ZEROGYM_HOST_PYTHON || "python3";
    this.#most = settings.processes ?? Math.max(4, availableParallelism());
    this.#seconds = settings.seconds ?? DEFAULT_SECONDS;
    this.#owner = {
      ask,
      idle: (host) => {
        if (!this.#all.has(host)) return;
        this.#batch = Math.min(LARGEST_BATCH, this.#batch + 1);
        this.#idle.push(host);
        this.#schedule();
      },
      returned: (calls) => {
        this.#batch = Math.max(1, this.#batch >> 2);
        for (const call of calls.toReversed()) this.#queue.restore(call);
        this.#schedule();
      },
      ended: (host) => {
        this.#all.delete(host);
        if (this.#idle.includes(host)) this.#idle.splice(this.#idle.indexOf(host), 1);
        this.#schedule();
      },
    };
  }

  /** Starts one host, and gives its description of what it has loaded. */
  start<T>(): Promise<T> {
    const host = new Host(this.#python, this.#owner);
    this.#all.add(host);
    this.#starting++;
    return new Promise<T>((resolve, reject) => {
      const fail = (error: GymError): void => {
        this.#starting--;
        host.stop();
        const missing = /No module named '?zerogym|cannot be started/.test(error.message);
        reject(missing ? new GymError("INTERNAL", `${error.message}\n${HOW_TO_INSTALL}`) : error);
      };
      host.run([
        {
          subject: "",
          request: { method: "load", sources: this.#sources, folder: this.#folder },
          seconds: Math.max(LOAD_SECONDS, this.#seconds),
          caller: ANYONE,
          resolve: (description) => {
            const { digest } = description as { digest: string };
            this.#digest ??= digest;
            if (digest !== this.#digest) return fail(new GymError("SPEC_MISMATCH", CHANGED));
            this.#starting--;
            resolve(description as T);
          },
          reject: fail,
        },
      ]);
    });
  }

  call<T>(subject: string, request: JsonObject, caller = ANYONE): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#queue.push({ subject, request, seconds: this.#seconds, caller, resolve, reject });
      this.#schedule();
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#growth);
    for (const host of this.#all) host.stop();
    this.#schedule();
    if (!process.env.ZEROGYM_CODE_FOLDER)
      await rm(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }

  #schedule(): void {
    if (this.#scheduled || this.#queue.isEmpty) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      if (this.#closed) this.#failAll(new GymError("UNAVAILABLE", "the server is stopping; try again"));
      else this.#dispatch();
    });
  }

  #dispatch(): void {
    for (const call of this.#queue.remove((caller) => caller.gone)) call.reject(cancelled());
    while (!this.#queue.isEmpty && this.#idle.length > 0) {
      const length = Math.min(this.#batch, this.#queue.length);
      (this.#idle.pop() as Host).run(Array.from({ length }, () => this.#queue.shift() as Call));
    }
    if (this.#queue.isEmpty) this.#backlog = false;
    else if (this.#all.size === 0) this.#grow();
    else if (!this.#growth && !this.#starting && this.#all.size < this.#most) {
      this.#backlog = true;
      this.#growth = setTimeout(() => {
        this.#growth = undefined;
        if (this.#backlog && !this.#starting) this.#grow();
        else this.#schedule();
      }, WAIT_MS);
    }
  }

  /** Doubles the hosts, as far as calls wait for them. */
  #grow(): void {
    const { size } = this.#all;
    for (let more = Math.min(size || 1, this.#most - size, this.#queue.length); more > 0; more--) {
      this.start().catch((error: GymError) => {
        // With a working host left the calls can wait for it.
        if (this.#all.size === 0) this.#failAll(error);
      });
    }
  }

  #failAll(error: GymError): void {
    for (const call of this.#queue.remove(() => true)) call.reject(error);
  }
}
