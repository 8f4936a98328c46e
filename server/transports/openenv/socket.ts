import type { WebSocket } from "ws";
import { GymError } from "../../../envs/core/errors.js";
import type { Gym } from "../../gym.js";
import { parseJson } from "../json-text.js";
import { meterSocket } from "../socket-flow.js";
import { errorData } from "./errors.js";
import { answerMcp, attachSession } from "./mcp.js";
import { objectOf, Session } from "./session.js";

const UNKNOWN_TYPE = {
  type: "error",
  data: {
    ...errorData(
      new GymError("INVALID_REQUEST", "a message's type must be reset, step, state, mcp or close"),
    ),
    code: "UNKNOWN_TYPE",
  },
};

/**
 * Speaks OpenEnv's protocol on an accepted socket. Its messages have no ids, so they run one at a time and
 * each gets one reply, in order. `mcpSessionId` is the URL's `session_id`, by which /mcp finds the episode.
 */
export function serveOpenEnvSocket(
  socket: WebSocket,
  envName: string,
  gym: Gym,
  mcpSessionId?: string,
): void {
  const flow = meterSocket(socket, gym.limits);
  const session = new Session(gym, envName);
  const detach = mcpSessionId ? attachSession(gym, envName, mcpSessionId, session) : undefined;
  let last: Promise<void> | undefined;

  async function answer(frame: Buffer): Promise<void> {
    // Replies to a caller that has stopped reading would pile up.
    if (flow.congested && socket.readyState === socket.OPEN) await drained();
    if (socket.readyState !== socket.OPEN) return flow.end(frame.length);
    try {
      const { type, data } = objectOf(parseJson(frame.toString(), gym.limits), "a message");
      if (type === "step") send({ type: "observation", data: await session.step(data) });
      else if (type === "reset") send({ type: "observation", data: await session.reset(data) });
      else if (type === "state") send({ type, data: await session.state() });
      else if (type === "mcp") send({ type, data: await answerMcp(gym, envName, data, session) });
      else if (type === "close") socket.close(1000);
      else send(UNKNOWN_TYPE);
    } catch (error) {
      send({ type: "error", data: errorData(error) });
    }
    flow.end(frame.length);
  }

  function drained(): Promise<void> {
    return new Promise((resolve) => {
      flow.onDrain = resolve;
    });
  }

  function send(reply: object): void {
    flow.send(JSON.stringify(reply));
  }

  socket.on("message", (frame: Buffer) => {
    flow.begin(frame.length);
    last = last ? last.then(() => answer(frame)) : answer(frame);
  });
  socket.once("close", async () => {
    detach?.();
    session.leave();
    flow.onDrain?.();
    // A reset that is still running would otherwise leave its episode to the lease.
    await last;
    session.close();
  });
}
