import { Packr } from "msgpackr";
import type { WebSocket } from "ws";
import { GymError, messageOf } from "../../envs/core/errors.js";
import { isJsonObject } from "../../envs/core/json.js";
import type { Gym } from "../gym.js";
import { checkMessagePackContainers } from "./container-limit.js";
import { parseJson } from "./json-text.js";
import { type Encode, PlaySession } from "./play-session.js";
import { meterSocket } from "./socket-flow.js";

/** Plain MessagePack, with none of msgpackr's extensions, so that any language reads it. */
const packr = new Packr({
  useRecords: false,
  mapsAsObjects: true,
  variableMapSize: true,
  structuredClone: false,
  int64AsType: "number",
});

const encodeJson: Encode = (responses) => JSON.stringify({ responses });
const encodeMessagePack: Encode = (responses) => packr.pack(packable({ responses }));

/** Serves the frames of `Play` on a socket: binary is MessagePack, text is JSON. */
export function servePlaySocket(socket: WebSocket, gym: Gym): void {
  const session = new PlaySession(gym, meterSocket(socket, gym.limits));
  socket.on("message", (data: Buffer, binary) => {
    const decode = (): readonly unknown[] => requestsOf(binary ? unpack(data) : parseJson(data.toString()));
    session.receive(data.length, decode, binary ? encodeMessagePack : encodeJson);
  });
  socket.on("close", () => session.close());
}

function unpack(data: Buffer): unknown {
  checkMessagePackContainers(data);
  try {
    return packr.unpack(data);
  } catch (error) {
    const cause = messageOf(error).slice(0, 100);
    throw new GymError("MALFORMED_FRAME", `not valid MessagePack (${cause}); send JSON as a text frame`);
  }
}

function requestsOf(frame: unknown): readonly unknown[] {
  if (isJsonObject(frame) && Array.isArray(frame.requests)) return frame.requests;
  throw new GymError(
    "MALFORMED_FRAME",
    'a frame is an object like {"requests": [{"id": 1, "reset": {...}}]}',
  );
}

/** Left alone, msgpackr writes whole numbers above 2^32 as floats and `undefined` as an extension. */
function packable(value: unknown): unknown {
  if (typeof value === "number") {
    return Number.isSafeInteger(value) && Math.abs(value) >= 2 ** 31 ? BigInt(value) : value;
  }
  if (typeof value === "string") return value.toWellFormed();
  if (Array.isArray(value)) return value.map((item) => packable(item ?? null));
  if (!isJsonObject(value)) return value;
  const present = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(present.map(([key, item]) => [key.toWellFormed(), packable(item)]));
}
