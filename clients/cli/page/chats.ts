// The chats of all visitors with the one model that the server was set up with. A request holds messages and
// nothing else: it cannot name a model or an address, and never sees a key.

import { messageOf } from "../../../envs/core/errors.js";
import {
  type Model,
  ModelError,
  type ModelErrorKind,
  type ModelInfo,
  type ModelReply,
  type OnText,
} from "../../agents/model.js";
import { modelRequestSchema } from "../../agents/model-request.js";
import type { ModelSettings } from "../../agents/models/open.js";

const MOST_CHATS = 8;
export const REQUEST_BYTES = 8 * 1024 * 1024;

/** Why the relay gives no reply, with the HTTP status that says so. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly kind: ModelErrorKind,
    message: string,
  ) {
    super(message);
  }
}

/** Every failure is a `Refusal`. */
export class Chats {
  readonly #settings: ModelSettings;
  readonly #stopping = new AbortController();
  /** Each starts a chat that waits for its turn. The oldest comes first. */
  readonly #waiting = new Set<() => void>();
  #running = 0;
  #opening: Promise<Model> | undefined;

  constructor(settings: ModelSettings) {
    this.#settings = settings;
  }

  info(): Promise<ModelInfo> {
    return this.#call(async ({ info }) => info);
  }

  /** When the model has all the chats that it takes, one that streams waits, and any other is refused. */
  async chat(body: unknown, leaving: AbortSignal, onText?: OnText): Promise<ModelReply> {
    const parsed = modelRequestSchema.safeParse(body);
    if (!parsed.success) {
      const faults = parsed.error.issues
        .slice(0, 3)
        .map(({ path, message }) => `${path.join(".") || "body"}: ${message}`);
      throw new Refusal(400, "refused", `The chat request is not valid (${faults.join("; ")}).`);
    }
    if (!onText && this.#running >= MOST_CHATS) {
      throw new Refusal(
        429,
        "busy",
        `${MOST_CHATS} chats are waiting for the model. Try again when one ends.`,
      );
    }
    await this.#turn(leaving);
    try {
      const signal = AbortSignal.any([leaving, this.#stopping.signal]);
      return await this.#call((model) => {
        signal.throwIfAborted();
        return model.chat(parsed.data, signal, onText);
      });
    } finally {
      this.#running--;
      this.#waiting.values().next().value?.();
    }
  }

  stop(): void {
    this.#stopping.abort();
  }

  #turn(leaving: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        this.#waiting.delete(start);
        reject(new Refusal(499, "refused", "The visitor has left."));
      };
      const start = (): void => {
        this.#waiting.delete(start);
        leaving.removeEventListener("abort", leave);
        this.#running++;
        resolve();
      };
      if (this.#running < MOST_CHATS) return start();
      this.#waiting.add(start);
      leaving.addEventListener("abort", leave);
    });
  }

  async #call<T>(call: (model: Model) => Promise<T>): Promise<T> {
    if (!this.#settings.model)
      throw new Refusal(404, "missing", "This server has no model. Start it with --model NAME.");
    try {
      return await call(await this.#model());
    } catch (error) {
      if (this.#stopping.signal.aborted) throw new Refusal(503, "unreachable", "The server is stopping.");
      throw new Refusal(502, error instanceof ModelError ? error.kind : "refused", messageOf(error));
    }
  }

  /** Opens the model on first use, so that the server starts without it, and tries again after a failure. */
  #model(): Promise<Model> {
    this.#opening ??= import("../../agents/models/open.js")
      .then(({ openModel }) => openModel(this.#settings))
      .catch((error: unknown) => {
        this.#opening = undefined;
        throw error;
      });
    return this.#opening;
  }
}
