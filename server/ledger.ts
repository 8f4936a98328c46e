import { type ErrorCode, GymError } from "../envs/core/errors.js";
import type { CallName } from "../proto/calls.js";
import type { Log } from "./log.js";

/** Counts a server's calls, their failures, and the work under way. */
export class Ledger {
  readonly calls = new Map<CallName, number>();
  readonly errors = new Map<ErrorCode, number>();
  underWay = 0;
  readonly #log: Log;
  readonly #leave = (): void => void this.underWay--;

  constructor(log: Log) {
    this.#log = log;
  }

  count(call: CallName, calls = 1): void {
    this.calls.set(call, (this.calls.get(call) ?? 0) + calls);
  }

  /** Counts the work as under way until it ends. */
  pending<T>(work: Promise<T>): Promise<T> {
    this.underWay++;
    work.then(this.#leave, this.#leave);
    return work;
  }

  /** Counts a failure, and logs it if it is the server's own. */
  failed(caught: unknown, call: CallName): GymError {
    const error = GymError.from(caught);
    this.errors.set(error.code, (this.errors.get(error.code) ?? 0) + 1);
    if (error.code === "INTERNAL" || error.code === "STORE_FAILED") {
      this.#log.error({ call, code: error.code, err: error.cause ?? error }, error.message);
    }
    return error;
  }
}
