import { GymError, messageOf } from "../../envs/core/errors.js";
import type { CallName, FrameRequest, FrameResponse, RequestOf, ResponseOf } from "../../proto/calls.js";
import type { Pins } from "../../proto/pins.js";
import type { Link, Transport } from "./link.js";

/** Frames are kept small, so that the server starts on one while the next is on its way. */
const FRAME_BYTES = 256 * 2 ** 10;
const ENVELOPE_BYTES = 64;

interface Waiter {
  readonly name: CallName;
  readonly resolve: (result: never) => void;
  readonly reject: (error: GymError) => void;
}

/** The size of a value's JSON in bytes. */
export function jsonBytes(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value)).length;
}

/** One connection to one server. It joins concurrent calls into frames, and matches answers by id. */
export class Connection {
  /** The server's frame limit. It resolves once the server has answered, and rejects if it never does. */
  readonly ready: Promise<number>;
  /** What the server has loaded, once it has answered. */
  pins: Pins | undefined;
  #failure: GymError | undefined;
  #link: Link | undefined;
  #lastId = 0;
  #heardAt = Date.now();
  #outbox: FrameRequest[] = [];
  readonly #waiters = new Map<number, Waiter>();
  readonly #watchdog: ReturnType<typeof setInterval>;

  constructor(transport: Transport, silenceMs: number) {
    this.ready = this.#wait("list_environments").then(({ limits, pins }) => {
      this.pins = pins;
      return limits.frame_bytes as number;
    });
    this.ready.catch(() => {});
    transport
      .open({ onResponses: (list) => this.#receive(list), onClose: (error) => this.close(error) })
      .then(
        (link) => {
          if (this.#failure) return link.close();
          this.#link = link;
          link.send([{ id: 1, list_environments: {} }]);
        },
        (error) => this.close(GymError.from(error)),
      );
    this.#watchdog = setInterval(() => this.#checkPulse(transport.address, silenceMs), silenceMs / 4);
  }

  get closed(): boolean {
    return this.#failure !== undefined;
  }

  call<Name extends CallName>(name: Name, request: RequestOf<Name>): Promise<ResponseOf<Name>> {
    if (this.#failure) return Promise.reject(this.#failure);
    const answer = this.#wait(name);
    if (this.#outbox.push({ id: this.#lastId, [name]: request }) === 1) {
      this.ready.then(
        (limit) => this.#flush(limit),
        () => {},
      );
    }
    return answer;
  }

  /** Fails every call under way. Their ids die with the connection, so no late answer can reach another call. */
  close(error: GymError): void {
    if (this.#failure) return;
    this.#failure = error;
    clearInterval(this.#watchdog);
    this.#link?.close();
    for (const waiter of this.#waiters.values()) waiter.reject(error);
    this.#waiters.clear();
  }

  #wait<Name extends CallName>(name: Name): Promise<ResponseOf<Name>> {
    if (this.#waiters.size === 0) this.#heardAt = Date.now();
    return new Promise((resolve, reject) => this.#waiters.set(++this.#lastId, { name, resolve, reject }));
  }

  /** A slow call is no fault, so a quiet server is asked something quick before it is given up. */
  #checkPulse(address: string, silenceMs: number): void {
    const quiet = this.#waiters.size === 0 ? 0 : Date.now() - this.#heardAt;
    if (quiet > silenceMs) this.close(new GymError("UNAVAILABLE", `${address} stopped answering`));
    else if (quiet > silenceMs / 4) this.call("close", { episode_id: "zerogym-pulse" }).catch(() => {});
  }

  #receive(responses: readonly FrameResponse[]): void {
    this.#heardAt = Date.now();
    for (const response of responses) {
      if (response.id === 0 && response.error) this.close(GymError.fromBody(response.error));
      const waiter = this.#waiters.get(response.id);
      this.#waiters.delete(response.id);
      if (response.error) waiter?.reject(GymError.fromBody(response.error));
      else waiter?.resolve(response[waiter.name] as never);
    }
  }

  #flush(limit: number): void {
    const target = Math.min(FRAME_BYTES, limit);
    let frame: FrameRequest[] = [];
    let bytes = ENVELOPE_BYTES;
    for (const request of this.#outbox.splice(0)) {
      const size = this.#sizeOf(request, limit);
      if (size === undefined) continue;
      if (bytes + size > target) {
        this.#send(frame);
        [frame, bytes] = [[], ENVELOPE_BYTES];
      }
      frame.push(request);
      bytes += size + 1;
    }
    this.#send(frame);
  }

  /** Fails a request that no frame can hold, which would otherwise end the connection for all. */
  #sizeOf(request: FrameRequest, limit: number): number | undefined {
    try {
      const size = jsonBytes(request);
      if (size + ENVELOPE_BYTES <= limit) return size;
      this.#fail(request, new GymError("TOO_LARGE", `the request has ${size} bytes; a frame holds ${limit}`));
    } catch (error) {
      this.#fail(request, new GymError("INVALID_REQUEST", messageOf(error)));
    }
    return undefined;
  }

  #send(frame: readonly FrameRequest[]): void {
    if (frame.length === 0 || this.#failure) return;
    try {
      this.#link?.send(frame);
    } catch (error) {
      if (frame.length === 1)
        this.#fail(frame[0] as FrameRequest, new GymError("INVALID_REQUEST", messageOf(error)));
      else for (const request of frame) this.#send([request]);
    }
  }

  #fail({ id }: FrameRequest, error: GymError): void {
    this.#waiters.get(id)?.reject(error);
    this.#waiters.delete(id);
  }
}
