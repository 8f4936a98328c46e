// All of an episode's calls to the model share one WebSocket. A browser keeps only six HTTP connections to a
// server, for all its tabs, and slow chats would fill them.

import { ModelError, type ModelRequest, type OnText } from "../../agents/index.js";
import { type RelayAnswer, type RelayCall, SOCKET_CALLS } from "../../cli/page/frames.js";
import { openSocket } from "../session.js";

const RETRY_MS = 1000;
const LONGEST_ABSENCE_MS = 5 * 60_000;
const TOO_LARGE = 1009;

interface Call {
  readonly frame: RelayCall;
  readonly onText?: OnText;
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: unknown) => void;
  sent: boolean;
}

/** Calls are made again when the server comes back. `signal` ends them all, and stops their generations. */
export class RelaySocket {
  readonly #calls = new Map<number, Call>();
  readonly #signal: AbortSignal;
  #socket: WebSocket | undefined;
  #nextId = 0;
  #absentMs = 0;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
    signal.addEventListener("abort", () => {
      this.#socket?.close();
      this.#fail(signal.reason);
    });
  }

  call(chat?: ModelRequest, onText?: OnText): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.#signal.throwIfAborted();
      const id = this.#nextId++;
      this.#calls.set(id, { frame: { id, chat }, onText, resolve, reject, sent: false });
      this.#send();
    });
  }

  #send(): void {
    if (this.#calls.size === 0) return;
    this.#socket ??= this.#open();
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    for (const call of [...this.#calls.values()].slice(0, SOCKET_CALLS)) {
      if (!call.sent) this.#socket.send(JSON.stringify(call.frame));
      call.sent = true;
    }
  }

  #open(): WebSocket {
    const socket = openSocket("relay/ws");
    socket.onopen = () => {
      this.#absentMs = 0;
      this.#send();
    };
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = ({ code }) => {
      this.#lost(code);
      setTimeout(() => {
        this.#socket = undefined;
        this.#send();
      }, RETRY_MS);
    };
    return socket;
  }

  #receive(answer: RelayAnswer): void {
    const call = this.#calls.get(answer.id);
    if ("piece" in answer) call?.onText?.(answer.piece);
    // A failure ends the episode, so it also ends the calls that wait behind it.
    else if ("error" in answer) this.#fail(new ModelError(answer.error.kind, answer.error.message));
    else {
      this.#calls.delete(answer.id);
      call?.resolve(answer.result);
      this.#send();
    }
  }

  #lost(code: number): void {
    this.#absentMs += RETRY_MS;
    if (code === TOO_LARGE) this.#fail(new ModelError("refused", "The chat is too large for the server."));
    if (this.#absentMs > LONGEST_ABSENCE_MS)
      this.#fail(new ModelError("unreachable", "The server did not come back within five minutes."));
    for (const call of this.#calls.values()) {
      if (call.sent) call.onText?.({ kind: "restart", text: "The connection to the server was lost." });
      call.sent = false;
    }
  }

  #fail(error: unknown): void {
    for (const { reject } of this.#calls.values()) reject(error);
    this.#calls.clear();
  }
}
