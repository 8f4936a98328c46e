import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Caller } from "../../../envs/core/environment.js";
import { type ErrorCode, GymError } from "../../../envs/core/errors.js";
import type { Json, JsonObject } from "../../../envs/core/json.js";

/** One thing for a host to do. `subject` names it in an error. */
export interface Call {
  readonly subject: string;
  readonly request: JsonObject;
  readonly seconds: number;
  readonly caller: Caller;
  resolve(value: unknown): void;
  reject(error: GymError): void;
}

export interface HostOwner {
  /** Serves what loaded code asks of the server. */
  ask(service: string, request: Json, caller: Caller | undefined): Promise<Json>;
  /** The host is free. */
  idle(host: Host): void;
  /** These never started, so another host can run them. */
  returned(calls: Call[]): void;
  ended(host: Host): void;
}

type Message =
  | { readonly began: true }
  | { readonly value: unknown }
  | { readonly error: { readonly code: ErrorCode; readonly message: string } }
  | { readonly returned: number }
  | { readonly ask: string; readonly request: Json };

const WATCH_MS = 100;
/** For a host that is told to stop to write its traceback, also on a busy machine. */
const TRACEBACK_MS = 3000;
/** For a host's last lines to be read. */
const GRACE_MS = 500;
const KEPT_OUTPUT_CHARS = 2000;

/** One Python process. It runs a batch of calls in order, and answers each before it starts the next. */
export class Host {
  readonly #process: ChildProcess;
  readonly #channel: Socket;
  readonly #owner: HostOwner;
  /** The first is the one that runs. */
  #calls: Call[] = [];
  #began = false;
  #fresh = true;
  /** When the running call started, less the time that it has waited for the server. */
  #since = 0;
  #asking = false;
  #watch: NodeJS.Timeout | undefined;
  #output = "";
  /** Why the host is being stopped. */
  #fate: string | undefined;
  #ended = false;

  constructor(python: string, owner: HostOwner) {
    this.#owner = owner;
    this.#process = spawn(python, ["-u", "-m", "zerogym.authoring.host"], {
      stdio: ["ignore", "pipe", "pipe", "pipe"],
      // Its own group keeps Ctrl-C from it, and ends what it has started with it.
      detached: true,
      env: {
        ...process.env,
        // Every host must walk a set of strings in the same order.
        PYTHONHASHSEED: "0",
        PYTHONIOENCODING: "utf-8:backslashreplace",
        PYTHONSAFEPATH: "1",
        ZEROGYM_CODE_FOLDER: undefined,
      },
    });
    const [, stdout, stderr, channel] = this.#process.stdio as unknown as [null, Socket, Socket, Socket];
    this.#channel = channel;
    // Standard output belongs to the command, so what loaded code prints goes to standard error.
    for (const input of [stdout, stderr]) {
      createInterface({ input }).on("line", (line) => process.stderr.write(`[python] ${line}\n`));
    }
    stderr.on("data", (data) => {
      this.#output = (this.#output + data).slice(-KEPT_OUTPUT_CHARS);
    });
    // A broken channel is reported when the process ends.
    createInterface({ input: channel })
      .on("line", (line) => this.#read(line))
      .on("error", () => {});
    channel.on("error", () => {});
    this.#process.on("error", (error) => this.#end(`cannot be started (${error.message})`));
    this.#process.on("exit", (status, signal) => {
      const end = (): void => this.#end(signal ? `was ended by ${signal}` : `exited with status ${status}`);
      this.#signal("SIGKILL");
      this.#process.once("close", end);
      setTimeout(end, GRACE_MS).unref();
    });
    // Only a host with work keeps the program running, through its watch.
    for (const handle of [this.#process, stdout, stderr, channel]) handle.unref();
  }

  run(calls: Call[]): void {
    this.#calls = calls;
    this.#began = false;
    this.#since = performance.now();
    this.#output = "";
    this.#watch ??= setInterval(() => this.#checkTime(), WATCH_MS);
    this.#channel.write(`${JSON.stringify(calls.map(({ request }) => request))}\n`);
  }

  stop(): void {
    this.#signal("SIGKILL");
    this.#end("was stopped");
  }

  #read(line: string): void {
    if (this.#ended) return;
    const message = parsed(line);
    if (!message) {
      this.#fate ??= "wrote to file descriptor 3, which is the server's";
      this.stop();
    } else if ("began" in message) this.#began = true;
    else if ("ask" in message) void this.#answer(message.ask, message.request);
    else if ("returned" in message) {
      this.#owner.returned(this.#calls.splice(-message.returned));
      this.#moveOn();
    } else {
      const call = this.#calls.shift();
      this.#fresh = false;
      this.#since = performance.now();
      // Loaded code may have caught the error of a run that was cancelled, and made a reward of it.
      if (call?.caller.gone) call.reject(cancelled());
      else if ("value" in message) call?.resolve(message.value);
      else call?.reject(failure(call, message.error.code, message.error.message));
      this.#moveOn();
    }
  }

  #moveOn(): void {
    if (this.#calls.length === 0 && !this.#fate) this.#owner.idle(this);
  }

  async #answer(service: string, request: Json): Promise<void> {
    const asked = performance.now();
    this.#asking = true;
    const answer = await this.#owner.ask(service, request, this.#calls[0]?.caller).then(
      (value) => ({ value }),
      (error) => ({ error: GymError.from(error).toBody() }),
    );
    this.#asking = false;
    this.#since += performance.now() - asked;
    this.#channel.write(`${JSON.stringify(answer)}\n`);
  }

  #checkTime(): void {
    const [call] = this.#calls;
    if (!call) {
      clearInterval(this.#watch);
      this.#watch = undefined;
    } else if (this.#overdue(call)) {
      // The server may have been busy itself, so what the host has written meanwhile is read first.
      setImmediate(() => {
        if (this.#calls[0] !== call || !this.#overdue(call)) return;
        this.#fate = `took over ${call.seconds} s (--host-seconds) and was stopped`;
        this.#signal("SIGTERM");
        setTimeout(() => this.#ended || this.#signal("SIGKILL"), TRACEBACK_MS).unref();
      });
    }
  }

  #overdue({ seconds }: Call): boolean {
    return !this.#asking && !this.#fate && performance.now() - this.#since > seconds * 1000;
  }

  #signal(signal: NodeJS.Signals): void {
    try {
      if (this.#process.pid) process.kill(-this.#process.pid, signal);
    } catch {
      // The group is empty already.
    }
  }

  #end(how: string): void {
    if (this.#ended) return;
    this.#ended = true;
    clearInterval(this.#watch);
    this.#channel.destroy();
    const calls = this.#calls.splice(0);
    const culprit = this.#began || this.#fresh ? calls.shift() : undefined;
    const message = `the Python process ${this.#fate ?? how}\n${this.#output}`.trim();
    culprit?.reject(failure(culprit, "INTERNAL", message));
    this.#owner.ended(this);
    if (calls.length > 0) this.#owner.returned(calls);
  }
}

export function cancelled(): GymError {
  return new GymError("UNAVAILABLE", "the call was cancelled, since its caller has gone");
}

function parsed(line: string): Message | undefined {
  try {
    return line.startsWith("{") ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

function failure({ subject }: Call, code: ErrorCode, message: string): GymError {
  return new GymError(code, subject ? `${subject}: ${message}` : message);
}
