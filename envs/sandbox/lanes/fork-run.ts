import { constants } from "node:os";
import type { RunLimits } from "../sandbox.js";
import type { Job } from "./job.js";
import { type Reply, type Result, wellFormed } from "./protocol.js";
import { usageOf } from "./usage.js";
import type { ExitCode, WorkerProcess } from "./worker-process.js";

export type Ending =
  | { readonly kind: "result"; readonly result: Result }
  /** The process died in a way that its code can cause. `result` is the verdict if it does so again. */
  | { readonly kind: "died"; readonly result: Result }
  /** Something outside killed the process. */
  | { readonly kind: "killed" };

export const SAMPLE_MS = 20;

const { SIGPROF, SIGXCPU, SIGKILL, SIGTERM, SIGINT, SIGHUP } = constants.signals;
const FROM_OUTSIDE = new Set([-SIGKILL, -SIGTERM, -SIGINT, -SIGHUP]);
/** Python's own timer ends a run; this much later the server steps in. */
const GRACE_SECONDS = 0.25;

/** One job in one single-use process, held to its limits. */
export class ForkRun {
  cpuSeconds = 0;
  blockedSeconds = 0;
  /** Counted in samples, so that a pause of the server or the machine is not charged to the job. */
  wallSeconds = 0;
  readonly #worker: WorkerProcess;
  readonly #job: Job;
  readonly #limits: RunLimits;
  readonly #onEnd: (ending: Ending) => void;
  readonly #cpuAtStart: number;
  #stdout = "";
  #stdoutBytes = 0;

  constructor(worker: WorkerProcess, job: Job, limits: RunLimits, onEnd: (ending: Ending) => void) {
    this.#worker = worker;
    this.#job = job;
    this.#limits = limits;
    this.#onEnd = onEnd;
    this.#cpuAtStart = job.language === "javascript" ? (usageOf(worker.pid)?.cpuSeconds ?? 0) : 0;
    worker.onReply = (reply) => this.#heard(reply);
    worker.onDeath = (code) => this.#died(code);
    worker.send([job.request]);
  }

  /** Looks at the process, `seconds` after the last look, and ends it if it is past a limit. */
  sample(seconds: number): void {
    const usage = this.#worker.running ? usageOf(this.#worker.pid) : undefined;
    this.wallSeconds += seconds;
    if (!usage) return;
    this.cpuSeconds = usage.cpuSeconds - this.#cpuAtStart;
    if (usage.asleep) this.blockedSeconds += seconds;
    const limit = this.#limits.cpu_seconds;
    const grace = this.#job.language === "python" ? GRACE_SECONDS : 0;
    if (this.cpuSeconds > limit + grace || this.blockedSeconds > limit + GRACE_SECONDS) {
      this.#finish(this.#timeout());
    }
  }

  lowerPriority(): void {
    this.#worker.lowerPriority();
  }

  /** Ends the process without an ending. */
  abandon(): void {
    this.#worker.kill();
  }

  #heard(reply: Reply): void {
    if (reply.kind === "output") this.#printed(reply.text);
    else this.#finish(reply);
  }

  #printed(text: string): void {
    const limit = this.#limits.output_bytes;
    this.#stdout += text;
    this.#stdoutBytes += Buffer.byteLength(text);
    if (this.#stdoutBytes <= limit) return;
    // A streaming decoder holds back a character that the cut has split.
    this.#stdout = new TextDecoder().decode(Buffer.from(this.#stdout).subarray(0, limit), { stream: true });
    this.#finish({ kind: "too_large", text: `The code printed more than ${limit} bytes.` });
  }

  #died(code: ExitCode): void {
    if (code === -SIGPROF || code === -SIGXCPU) this.#finish(this.#timeout());
    else if (FROM_OUTSIDE.has(code)) this.#onEnd({ kind: "killed" });
    else this.#onEnd({ kind: "died", result: this.#result(this.#crash(code)) });
  }

  #crash(code: ExitCode): Reply {
    if (code >= 0) return { kind: "crash", text: "The code ended its process before it gave a result." };
    // V8 aborts when its heap is full.
    if (this.#job.language === "javascript") return { kind: "memory", text: "The code ran out of memory." };
    return { kind: "crash", text: "The code crashed the interpreter." };
  }

  #timeout(): Reply {
    return {
      kind: "timeout",
      text: `The code did not end within its limit of ${this.#limits.cpu_seconds} s.`,
    };
  }

  #result(reply: Reply): Result {
    return { ...reply, stdout: wellFormed(this.#stdout) };
  }

  #finish(reply: Reply): void {
    this.#worker.kill();
    this.#onEnd({ kind: "result", result: this.#result(reply) });
  }
}
