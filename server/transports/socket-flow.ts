import type { WebSocket } from "ws";
import type { Limits } from "../limits.js";
import { Flow } from "./flow.js";

/** Puts a WebSocket under flow control and the lease. */
export function meterSocket(socket: WebSocket, limits: Limits): Flow {
  const flow = new Flow(
    {
      pause: () => socket.pause(),
      resume: () => socket.resume(),
      write: (data, written) => socket.send(data, written),
      drop: () => socket.terminate(),
    },
    limits,
  );
  socket.once("close", () => flow.close());
  return flow;
}
