// What travels on the relay's WebSocket, one JSON text in each frame. The page imports this too.

import type { ModelErrorKind, ModelInfo, ModelReply, ModelRequest, Piece } from "../../agents/model.js";

/** The calls that one socket may have under way, so that one page cannot take the whole model. */
export const SOCKET_CALLS = 4;

/** With no `chat` it asks what the model is. */
export type RelayCall = { readonly id: number; readonly chat?: ModelRequest };

/** A call gets any number of pieces, and then its result or an error. */
export type RelayAnswer = { readonly id: number } & (
  | { readonly piece: Piece }
  | { readonly result: ModelInfo | ModelReply }
  | { readonly error: { readonly kind: ModelErrorKind; readonly message: string } }
);
