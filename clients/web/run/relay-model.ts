import { type Model, ModelError, type ModelInfo, type ModelReply } from "../../agents/index.js";
import { askServer } from "../session.js";

/** The model that the server was set up with. */
export async function relayModel(signal: AbortSignal): Promise<Model> {
  return {
    info: await relay<ModelInfo>("model", { signal }),
    chat: (request, signal) =>
      relay<ModelReply>("chat", {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(request),
        signal,
      }),
  };
}

async function relay<T>(path: string, init: RequestInit): Promise<T> {
  const response = await askServer(`relay/${path}`, init).catch(() => {
    throw new ModelError("unreachable", "The connection to the server broke while the model was answering.");
  });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({}));
  throw new ModelError(
    error?.kind ?? "refused",
    error?.message ?? `The relay answered with status ${response.status}.`,
  );
}
