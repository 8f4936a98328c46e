import type { Limits } from "../limits.js";
import { Intake } from "./intake.js";

/** Output that a connection may have waiting before the server stops reading from it. */
const UNSENT_BYTES = 8 * 2 ** 20;
/** What a message under way costs besides its own bytes. */
const MESSAGE_BYTES = 1024;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Pipe {
  pause(): void;
  resume(): void;
  write(data: string | Uint8Array, written: () => void): void;
  /** Ends a connection that has been idle for a whole lease. */
  drop(): void;
}

/**
 * Bounds what one connection holds, and reclaims it when it has been idle for a lease. There are no pings:
 * a client whose event loop is blocked cannot answer them.
 */
export class Flow {
  /** Called when output has been written and the connection is not congested. */
  onDrain: (() => void) | undefined;
  readonly #pipe: Pipe;
  readonly #maxHeld: number;
  readonly #idle: NodeJS.Timeout;
  readonly #held = new Intake();
  #unsent = 0;
  #paused = false;

  constructor(pipe: Pipe, limits: Limits) {
    this.#pipe = pipe;
    this.#maxHeld = Math.max(limits.frame_bytes, UNSENT_BYTES);
    this.#idle = setTimeout(
      () => (this.#held.bytes > 0 && this.#unsent === 0 ? this.#idle.refresh() : pipe.drop()),
      Math.min(limits.lease_seconds * 1000, LONGEST_TIMER_MS),
    ).unref();
  }

  get congested(): boolean {
    return this.#unsent > UNSENT_BYTES;
  }

  /** Counts a message that has come in, until `end` is called with the same size. */
  begin(bytes: number): void {
    this.#held.add(bytes + MESSAGE_BYTES);
    this.#update();
  }

  end(bytes: number): void {
    this.#held.add(-bytes - MESSAGE_BYTES);
    this.#update();
  }

  send(data: string | Uint8Array): void {
    this.#unsent += data.length;
    this.#pipe.write(data, () => {
      this.#unsent -= data.length;
      this.#idle.refresh();
      this.#update();
      if (!this.congested) this.onDrain?.();
    });
    this.#update();
  }

  close(): void {
    clearTimeout(this.#idle);
    this.#held.close();
  }

  #update(): void {
    const full = this.congested || this.#held.bytes > this.#maxHeld || this.#held.isFull;
    if (full === this.#paused) return;
    this.#paused = full;
    if (full) this.#pipe.pause();
    else this.#pipe.resume();
  }
}
