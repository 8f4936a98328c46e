import type { GymError } from "../../envs/core/errors.js";
import type { FrameRequest, FrameResponse } from "../../proto/calls.js";

/** One connection that carries the frames of `Play`. */
export interface Link {
  /** Throws, and sends nothing, when a request cannot be encoded. */
  send(requests: readonly FrameRequest[]): void;
  close(): void;
}

export interface LinkEvents {
  onResponses(responses: readonly FrameResponse[]): void;
  /** The connection failed or ended. It is retryable unless the server turned the client away. */
  onClose(error: GymError): void;
}

/** A way to reach one server. */
export interface Transport {
  /** For messages. It holds no token. */
  readonly address: string;
  open(events: LinkEvents): Promise<Link>;
}
