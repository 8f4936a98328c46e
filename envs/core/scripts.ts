// What tools and records know of the sandbox, so that neither has to import it.

/** Limits on one run of code. */
export type RunLimits = {
  readonly cpu_seconds: number;
  readonly memory_bytes: number;
  readonly output_bytes: number;
};

export interface ScriptRunner {
  script(job: ScriptJob): Promise<ScriptOutcome>;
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
