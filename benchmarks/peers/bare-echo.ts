// The ceilings: bare grpc-js and ws servers that answer each request with a fixed, real response.
// Arguments: a data folder, and the options of the selfevo episode whose responses it repeats.

import { once } from "node:events";
import type { AddressInfo } from "node:net";
import * as grpc from "@grpc/grpc-js";
import { WebSocketServer } from "ws";
import type { JsonObject } from "../../envs/core/json.js";
import type { FrameRequest, FrameResponse } from "../../proto/calls.js";
import { BATCH_EPISODES, type Outcomes } from "../../proto/columns.js";
import { codecOf } from "../../proto/protobuf.js";
import { openGym } from "../../server/index.js";

const [data, options = "{}"] = process.argv.slice(2);
const gym = await openGym({ data });
const catalog = await gym.call("list_environments", {});
const reset = await gym.call("reset", { env: "selfevo", seed: 0, options: JSON.parse(options) });
const action = { type: "use_tool", tool: "calculator", input: "12 + 34" };
const step = await gym.call("step", { episode_id: reset.episode_id, action });
const episode_ids = Array.from({ length: BATCH_EPISODES }, (_, place) => `batch-${place}`);
const settings = [{ env: "selfevo", options: JSON.parse(options) }];
const resets = await gym.call("reset_many", { episode_ids, seeds: [...episode_ids.keys()], settings });
const steps = await gym.call("step_many", { episode_ids, moves: { actions: episode_ids.map(() => action) } });
await gym.close();

function first(outcomes: Outcomes, count: number): Outcomes {
  return Object.fromEntries(
    Object.entries(outcomes).map(([name, column]) => [name, column.slice(0, count)]),
  ) as unknown as Outcomes;
}

function answer({ id, ...request }: FrameRequest): FrameResponse {
  const count = (request.reset_many ?? request.step_many)?.episode_ids.length ?? 0;
  if (request.step_many) return { id, step_many: { outcomes: first(steps.outcomes, count) } };
  if (request.reset_many) {
    return {
      id,
      reset_many: { outcomes: first(resets.outcomes, count), specs: resets.specs.slice(0, count) },
    };
  }
  if (request.close_many) return { id, close_many: {} };
  if (request.step) return { id, step };
  if (request.reset) return { id, reset: { ...reset, episode_id: request.reset.episode_id ?? "" } };
  return request.close ? { id, close: {} } : { id, list_environments: catalog };
}

const unread: JsonObject = {};
const requests = codecOf<{ requests: FrameRequest[] }>("PlayRequest", () => unread);
const responses = codecOf<{ responses: FrameResponse[] }>("PlayResponse");
const server = new grpc.Server({ "grpc.enable_channelz": 0, "grpc-node.flow_control_window": 4 * 2 ** 20 });
const play: grpc.handleBidiStreamingCall<{ requests: FrameRequest[] }, { responses: FrameResponse[] }> = (
  stream,
) => {
  stream.on("data", (frame) => stream.write({ responses: frame.requests.map(answer) }));
};
server.register("/zerogym.v1.Gym/Play", play, responses.encode, requests.decode, "bidi");

const sockets = new WebSocketServer({ host: "127.0.0.1", port: 0 }).on("connection", (socket) => {
  socket.on("message", (frame) => {
    const { observation, ...metadata } = (JSON.parse(String(frame)).type === "reset" ? reset : step).outcome;
    socket.send(
      JSON.stringify({ type: "observation", data: { observation, reward: 1, done: false, metadata } }),
    );
  });
});
await once(sockets, "listening");
server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (_error, port) =>
  console.log(`${port} ${(sockets.address() as AddressInfo).port}`),
);
