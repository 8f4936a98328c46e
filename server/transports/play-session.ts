import { GymError } from "../../envs/core/errors.js";
import { isJsonObject } from "../../envs/core/json.js";
import type { CallName, FrameResponse } from "../../proto/calls.js";
import { BATCH_EPISODES, type GradeManyRequest, type ResetManyRequest } from "../../proto/columns.js";
import type { Gym } from "../gym.js";
import { isCallName, REQUESTS } from "../requests.js";
import type { Flow } from "./flow.js";

/** The weight of the requests started, and of the responses sent, in one turn of the event loop. */
const SLICE = 128;
/** A turn starts no further request after this long, so that other connections get in between. */
const SLICE_MS = 1;
/** Requests of one connection that may be started and not yet sent. */
const WINDOW = 16_384;
/** Calls whose answer can be large however small the request. Each weighs as many requests. */
const BULKY: ReadonlySet<string> = new Set<CallName>([
  "get_record",
  "list_records",
  "export_records",
  "summarize_run",
  "list_groups",
  "export_buffer",
  "buffer_stats",
]);
const BULKY_WEIGHT = 1024;
/** Frames stay below gRPC's usual 4 MiB limit, unless one response is larger. */
const FRAME_BYTES = 3 * 2 ** 20;

export type Encode = (responses: readonly FrameResponse[]) => string | Uint8Array;

interface Frame {
  readonly requests: readonly unknown[];
  readonly bytes: number;
  readonly encode: Encode;
  started: number;
  unanswered: number;
}

type Answer = { readonly response: FrameResponse; readonly weight: number };

/** One connection's stream of frames, on any transport. Each request is answered as soon as it is ready. */
export class PlaySession {
  readonly #gym: Gym;
  readonly #flow: Flow;
  readonly #caller = { gone: false };
  #inbox: Frame[] = [];
  /** By encoding, since a WebSocket is answered in the form that it asked in. */
  readonly #outbox = new Map<Encode, Answer[]>();
  /** The weight of the requests that are started and not yet sent. */
  #active = 0;
  /** How much weight the next frame takes. It shrinks while answers are large. */
  #frameWeight = SLICE;
  #scheduled = false;
  #writing = false;
  #closed = false;
  #onIdle: (() => void) | undefined;

  constructor(gym: Gym, flow: Flow) {
    this.#gym = gym;
    this.#flow = flow;
    flow.onDrain = () => {
      if (this.#active > 0 || this.#inbox.length > 0) this.#schedule();
    };
  }

  /** Takes a frame. When `decode` throws, the error is answered with id 0. */
  receive(bytes: number, decode: () => readonly unknown[], encode: Encode): void {
    let requests: readonly unknown[];
    try {
      requests = decode();
    } catch (error) {
      requests = [GymError.from(error)];
    }
    if (requests.length === 0) return;
    this.#flow.begin(bytes);
    this.#inbox.push({ requests, bytes, encode, started: 0, unanswered: requests.length });
    if (this.#inbox.length === 1 && !this.#scheduled) this.#start();
  }

  /** Calls back once every request so far has been answered. */
  whenIdle(callback: () => void): void {
    this.#onIdle = callback;
    this.#schedule();
  }

  /** Forgets the connection. Its episodes stay, and code that runs for it is stopped. */
  close(): void {
    this.#caller.gone = true;
    this.#closed = true;
    this.#inbox = [];
    this.#outbox.clear();
    this.#flow.close();
  }

  #start(): void {
    const hasRoom = (): boolean => this.#inbox.length > 0 && this.#active < WINDOW && !this.#flow.congested;
    const [most, deadline] = [this.#active + SLICE, performance.now() + SLICE_MS];
    while (hasRoom() && this.#active < most) {
      const frame = this.#inbox[0] as Frame;
      this.#serve(frame, frame.requests[frame.started++]);
      if (frame.started === frame.requests.length) this.#inbox.shift();
      if (performance.now() > deadline) break;
    }
    if (hasRoom()) this.#schedule();
  }

  #serve(frame: Frame, request: unknown): void {
    const id = idOf(request);
    let weight = 1;
    try {
      const name = callOf(request, id);
      const call = (request as Record<CallName, never>)[name];
      weight = BULKY.has(name) ? BULKY_WEIGHT : episodesIn(call);
      const result = this.#gym.serve(name, call, this.#caller);
      if (result instanceof Promise) {
        result.then(
          (value) => this.#answer(frame, success(id, name, value), weight),
          (error) => this.#answer(frame, failure(id, error), weight),
        );
      } else this.#answer(frame, success(id, name, result), weight);
    } catch (error) {
      this.#answer(frame, failure(id, error), weight);
    }
    this.#active += weight;
  }

  #answer(frame: Frame, response: FrameResponse, weight: number): void {
    if (this.#closed) return;
    const waiting = this.#outbox.get(frame.encode);
    if (waiting) waiting.push({ response, weight });
    else this.#outbox.set(frame.encode, [{ response, weight }]);
    if (--frame.unanswered === 0) this.#flow.end(frame.bytes);
    this.#schedule();
  }

  #schedule(): void {
    if (this.#scheduled || this.#closed) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      this.#pump();
    });
  }

  #pump(): void {
    const active = this.#active;
    for (const [encode, waiting] of this.#outbox) {
      while (waiting.length > 0 && !this.#flow.congested) this.#sendSome(waiting, encode);
    }
    // Answers reach the socket in the next turn. Work begun before that would keep the client idle meanwhile.
    this.#writing = !this.#writing && this.#active < active && this.#inbox.length > 0;
    if (this.#writing) this.#schedule();
    else this.#start();
    if (this.#active > 0 || this.#inbox.length > 0) return;
    this.#onIdle?.();
    this.#onIdle = undefined;
  }

  /** Sends the first answers as one frame, or finds that it must try with fewer. */
  #sendSome(waiting: Answer[], encode: Encode): void {
    const responses: FrameResponse[] = [];
    let weight = 0;
    for (const answer of waiting) {
      if (weight >= this.#frameWeight) break;
      responses.push(answer.response);
      weight += answer.weight;
    }
    const alone = responses.length === 1;
    let data: string | Uint8Array | undefined;
    try {
      data = encode(responses);
    } catch (error) {
      if (alone) data = encode(responses.map(({ id }) => failure(id, error)));
    }
    if (data === undefined || (data.length > FRAME_BYTES && !alone)) {
      this.#frameWeight = Math.max(1, responses.length >> 2);
      return;
    }
    if (data.length < FRAME_BYTES / 4) this.#frameWeight = Math.min(SLICE, 2 * this.#frameWeight);
    waiting.splice(0, responses.length);
    this.#active -= weight;
    this.#flow.send(data);
  }
}

/** A batch weighs as its episodes' own requests would. The call has not been checked yet. */
function episodesIn(call: Partial<GradeManyRequest & ResetManyRequest> | null | undefined): number {
  const ids = (call?.resets ?? call)?.episode_ids;
  return Array.isArray(ids) ? Math.max(1, Math.min(ids.length, BATCH_EPISODES)) : 1;
}

function success(id: number, name: CallName, result: unknown): FrameResponse {
  // A computed key in a literal takes V8's slow path.
  const response: { id: number; [name: string]: unknown } = { id };
  response[name] = result;
  return response;
}

function failure(id: number, error: unknown): FrameResponse {
  return { id, error: GymError.from(error).toBody() };
}

function idOf(request: unknown): number {
  const id = isJsonObject(request) ? request.id : 0;
  return Number.isSafeInteger(id) && (id as number) > 0 ? (id as number) : 0;
}

function callOf(request: unknown, id: number): CallName {
  if (request instanceof GymError) throw request;
  if (!isJsonObject(request) || (id === 0 && (request.id ?? 0) !== 0)) {
    throw new GymError(
      "INVALID_REQUEST",
      'a request is an object with an "id" from 1 to 2^53-1 and one call',
    );
  }
  const names: string[] = [];
  for (const key in request) if (key !== "id") names.push(key);
  const name = names[0] ?? "";
  if (names.length === 1 && isCallName(name)) return name;
  const found = names.length === 0 ? "no call" : JSON.stringify(names.slice(0, 5)).slice(0, 200);
  throw new GymError(
    "INVALID_REQUEST",
    `a request holds exactly one call, and this one has ${found}; the calls are ${Object.keys(REQUESTS).join(", ")}`,
  );
}
