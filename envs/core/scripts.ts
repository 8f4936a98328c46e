// What tools and records know of the sandbox, so that neither has to import it.

import type { LiveKind } from "./live/kind.js";
import type { Caller } from "./waiting.js";

/** Limits on one run of code. */
export type RunLimits = {
  readonly cpu_seconds: number;
  readonly memory_bytes: number;
  readonly output_bytes: number;
};

export interface ScriptRunner {
  script(job: ScriptJob): Promise<ScriptOutcome>;
  readonly notebooks: LiveKind<Notebook, NotebookCall>;
}

/** Runs a whole program for what it prints. */
export interface ScriptJob {
  readonly language: "python" | "javascript";
  readonly source: string;
  /** Fixes what `random` and the clock give. A whole number below 2^32. */
  readonly seed: number;
}

export interface ScriptOutcome {
  readonly stdout: string;
  readonly end: { readonly kind: "done" } | Failure;
}

/** A Python interpreter that keeps its variables from one call to the next. */
export interface Notebook {
  run(job: NotebookJob, caller?: Caller): Promise<{ entry: NotebookCall; result: NotebookOutcome }>;
}

/** All calls of one notebook have the same `seed` and `libraries`. */
export interface NotebookJob {
  readonly code: string;
  readonly seed: number;
  /** What it can import besides the standard library. */
  readonly libraries: readonly string[];
}

/** An entry of a notebook's log. */
export type NotebookCall = {
  readonly code: string;
  /** Of what the call showed. */
  readonly digest: string;
  readonly undone?: boolean;
  /** Set on an entry that is no call, and says that the model has yet to be told of a difference. */
  readonly diverged?: boolean;
};

export interface NotebookOutcome extends ScriptOutcome {
  /** Set when the call met a limit or ended its process. The variables are then as they were before it. */
  readonly undone: boolean;
  /** Set when earlier calls had to be run again, and showed something else. */
  readonly diverged: boolean;
}

/** `message` is fit to show to a policy: it holds no host path. */
export interface Failure {
  readonly kind:
    | "syntax"
    | "no_entry"
    | "exception"
    | "timeout"
    | "memory"
    | "too_large"
    | "not_plain"
    | "forbidden_import"
    | "impure"
    | "forbidden_input"
    | "crash";
  readonly message: string;
}
