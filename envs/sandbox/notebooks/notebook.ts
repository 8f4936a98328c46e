import { hash } from "node:crypto";
import { detached } from "../../core/detached.js";
import { GymError } from "../../core/errors.js";
import type { LiveLog } from "../../core/live/kind.js";
import type { Notebook, NotebookCall, NotebookJob, NotebookOutcome, RunLimits } from "../../core/scripts.js";
import type { Counters, Work } from "../lanes/job.js";
import { type Result, scriptOutcome } from "../lanes/protocol.js";
import type { WorkerSource } from "../lanes/worker-source.js";
import { namedIn } from "../libraries.js";
import type { Caller } from "../sandbox.js";
import { NotebookProcess } from "./notebook-process.js";
import { NotebookRun } from "./notebook-run.js";

/** What the notebooks of one sandbox share. */
export interface Shared {
  readonly limits: RunLimits;
  readonly counters: Counters;
  readonly processes: Set<NotebookProcess>;
  /** With more processes than this, a notebook gives up its own after each call. */
  readonly mostProcesses: number;
  /** Where the processes come from that have `libraries`, and have loaded those that are `named`. */
  sourceFor(libraries: readonly string[], named: readonly string[]): WorkerSource;
  /** Admits some work to the fork lane. */
  schedule<T>(
    chars: number,
    caller: Caller | undefined,
    prepare: (resolve: (value: T) => void) => Work["prepare"],
  ): Promise<T>;
}

/**
 * Many episodes make one quick call and no other. With more processes than this, such a call does not keep its
 * own, which costs a second call one fork.
 */
const MOST_CHEAP = 64;
const QUICK_SECONDS = 0.02;

type Ran = {
  readonly replayed: LiveLog<NotebookCall>;
  readonly results: readonly Result[];
  readonly stands: boolean;
};

/**
 * The calls that stand, and perhaps a process that has run them. A process is made only when a call has its turn in
 * the fork lane, so notebooks that wait take no memory.
 */
export class SandboxNotebook implements Notebook {
  readonly #shared: Shared;
  #calls: LiveLog<NotebookCall>;
  /** The libraries that those calls name, once they are known. */
  #named: readonly string[] | undefined;
  #process: NotebookProcess | undefined;
  #closed = false;

  constructor(shared: Shared, log: LiveLog<NotebookCall>) {
    this.#shared = shared;
    this.#calls = log.filter(({ undone }) => !undone);
  }

  get bytes(): number {
    return this.#process?.bytes ?? 0;
  }

  async run(job: NotebookJob, caller?: Caller): Promise<{ entry: NotebookCall; result: NotebookOutcome }> {
    const { code, libraries } = job;
    this.#named ??= [...new Set(this.#calls.flatMap((call) => namedIn(call.code, libraries)))];
    const named = [...new Set([...this.#named, ...namedIn(code, libraries)])];
    const source = this.#shared.sourceFor(libraries, named);
    // A call that is the first to name a library moves to a process that shares it with other notebooks.
    if (this.#process?.source !== source) this.#process?.end();
    await source.started();

    let diverged = false;
    for (;;) {
      const { replayed, results, stands } = await this.#play(job, source, caller);
      diverged ||= replayed.some(({ digest }, place) => digest !== digestOf(results[place]));
      const result = results[replayed.length];
      if (!result) {
        this.#calls = replayed.toSpliced(results.length - 1, 1);
        continue;
      }
      if (result.kind === "timeout") this.#shared.counters.timeouts++;
      const entry = stands
        ? { code: detached(code), digest: digestOf(result) }
        : { code: "", digest: "", undone: true };
      if (stands) [this.#calls, this.#named] = [[...this.#calls, entry], named];
      this.#keepWithinLimit(this.#calls.length === 1 && (this.#process?.cpuSeconds ?? 0) < QUICK_SECONDS);
      return { entry, result: { ...scriptOutcome(result), undone: !stands, diverged } };
    }
  }

  /** A copy with no process makes its own at its first call. */
  async clone(): Promise<SandboxNotebook> {
    const copy = new SandboxNotebook(this.#shared, this.#calls);
    if (this.#process?.canClone) copy.#process = await this.#process.clone();
    if (copy.#process) this.#shared.counters.notebook_clones++;
    copy.#keepWithinLimit();
    return copy;
  }

  close(): void {
    this.#closed = true;
    this.#process?.end();
  }

  #keepWithinLimit(isCheap = false): void {
    const { processes, mostProcesses } = this.#shared;
    if (processes.size > Math.min(mostProcesses, isCheap ? MOST_CHEAP : mostProcesses)) this.#process?.end();
  }

  #play({ code, seed }: NotebookJob, source: WorkerSource, caller: Caller | undefined): Promise<Ran> {
    const { limits, counters, processes } = this.#shared;
    let run: NotebookRun | undefined;
    return this.#shared.schedule<Ran>(code.length, caller, (resolve) => async () => {
      const paused = run?.paused ? run : undefined;
      if (paused && !this.#closed) return (onEnd) => paused.resume(onEnd);
      const idle = this.#process?.worker.running ? this.#process : undefined;
      if (!idle) this.#process?.end();
      const process = idle ?? new NotebookProcess(await source.fork("notebook"), source, processes);
      this.#process = process;
      if (this.#closed) {
        process.end();
        throw new GymError("UNAVAILABLE", "The notebook was closed.");
      }
      const replayed = idle ? [] : this.#calls;
      counters.notebook_calls++;
      counters.replayed_calls += replayed.length;
      const codes = [...replayed.map((call) => call.code), code];
      const deliver = (results: readonly Result[], stands: boolean): void =>
        resolve({ replayed, results, stands });
      return (onEnd) => {
        run = new NotebookRun(process, process === idle, { codes, seed: seed >>> 0, deliver }, limits, onEnd);
        return run;
      };
    });
  }
}

function digestOf(result: Result | undefined): string {
  return result ? hash("sha1", `${result.kind}\n${result.text}\n${result.stdout}`, "base64") : "";
}
