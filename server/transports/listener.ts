import { messageOf } from "../../envs/core/errors.js";

/** How long a stopping listener waits for its clients to take their last answers. */
export const GOODBYE_MS = 300;

/** Where a transport listens. Port 0 takes a free one. */
export interface Place {
  readonly host: string;
  readonly port: number;
  readonly tls?: { readonly cert: Buffer; readonly key: Buffer };
}

export interface Listener {
  readonly port: number;
  close(): Promise<void>;
}

export function cannotListen({ host, port }: Place, flag: string, cause: unknown): Error {
  return new Error(
    `cannot listen on ${host} port ${port} (${messageOf(cause)}); choose another with ${flag}`,
    {
      cause,
    },
  );
}
