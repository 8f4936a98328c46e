import { type Model, ModelError, type ModelInfo, type ModelReply } from "../../agents/index.js";
import { askServer } from "../session.js";

/** The chats that one step waits for. */
export type Chats = { readonly asked: number; readonly answered: number };

/** A browser opens six connections to a server, and the page needs some for other things. */
const LANES = 4;
const RETRY_MS = 1000;
const LONGEST_ABSENCE_MS = 5 * 60_000;

/** The model that the server was set up with. */
export async function relayModel(signal: AbortSignal, onProgress: (chats: Chats) => void): Promise<Model> {
  const lanes: Promise<unknown>[] = [];
  let [asked, answered] = [0, 0];
  return {
    info: await relay<ModelInfo>("model", { signal }),
    async chat(request) {
      if (answered === asked) [asked, answered] = [0, 0];
      const lane = asked++ % LANES;
      onProgress({ asked, answered });
      const headers = { "content-type": "application/json" };
      // A failure ends the episode, so it also ends the chats that wait behind it.
      const reply = Promise.resolve(lanes[lane]).then(() =>
        relay<ModelReply>("chat", { method: "POST", headers, body: JSON.stringify(request), signal }),
      );
      lanes[lane] = reply;
      await reply;
      onProgress({ asked, answered: ++answered });
      return reply;
    },
  };
}

/** Asks again while the server, and not its model, is away. */
async function relay<T>(path: string, init: RequestInit): Promise<T> {
  for (let waited = 0; waited < LONGEST_ABSENCE_MS; waited += RETRY_MS) {
    const response = await askServer(`relay/${path}`, init).catch(() => undefined);
    const body = await response?.json().catch(() => undefined);
    init.signal?.throwIfAborted();
    if (response?.ok && body) return body;
    const { kind, message } = body?.error ?? {};
    // A proxy whose server is gone answers 502, without the relay's own error.
    if (response && !response.ok && response.status !== 503 && (kind || response.status !== 502)) {
      throw new ModelError(
        kind ?? "refused",
        message ?? `The relay answered with status ${response.status}.`,
      );
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  throw new ModelError("unreachable", "The server did not come back within five minutes.");
}
