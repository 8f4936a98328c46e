// Clients that share no code with the product's own: stock gRPC stubs and bare sockets.

import { once } from "node:events";
import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { Packr } from "msgpackr";
import { WebSocket } from "ws";

const definition = loadSync("proto/zerogym/v1/gym.proto", { keepCase: true, longs: Number, defaults: true });
export const { Gym } = grpc.loadPackageDefinition(definition).zerogym.v1;
const packr = new Packr({ useRecords: false, int64AsType: "number" });
const JSON_FIELDS = ["columns", "options", "spec", "notes", "labels", "action", "record", "tasks", "rows"];

function toProto(value) {
  if (Array.isArray(value)) return value.map(toProto);
  if (typeof value !== "object") return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) =>
      key === "actions"
        ? ["actions_json", item.map((action) => (action ? JSON.stringify(action) : ""))]
        : JSON_FIELDS.includes(key)
          ? [`${key}_json`, JSON.stringify(item)]
          : [key, toProto(item)],
    ),
  );
}

function fromProto(value) {
  if (Array.isArray(value)) return value.map(fromProto);
  if (typeof value !== "object") return value;
  const { prompt, ...plain } = Object.fromEntries(
    Object.entries(value)
      .filter(([key, item]) => item !== null && !(key.endsWith("_json") && item === ""))
      .map(([key, item]) =>
        key.endsWith("_json") ? [key.slice(0, -5), JSON.parse(item)] : [key, fromProto(item)],
      ),
  );
  return prompt === undefined ? plain : { ...plain, observation: { prompt, ...plain.observation } };
}

/** Matches responses to requests by id. */
function framed(write, writeRaw, close) {
  const waiting = new Map();
  const answer = (id) => new Promise((resolve) => waiting.set(id, resolve));
  let lastId = 0;
  const frame = (calls) => {
    const requests = calls.map((call) => ({ id: ++lastId, ...call }));
    write(requests);
    return requests.map(({ id }) => answer(id));
  };
  return {
    receive: (responses) => responses.map((response) => waiting.get(response.id)?.(response)),
    frame,
    raw(data, id = 0) {
      writeRaw(data);
      return answer(id);
    },
    async call(name, request) {
      const response = await frame([{ [name]: request }])[0];
      if (response.error) throw response.error;
      return response[name];
    },
    close,
  };
}

export async function unaryPeer(server, metadata = new grpc.Metadata()) {
  const stub = new Gym(server.grpcAddress, grpc.credentials.createInsecure());
  const call = (name, request) =>
    new Promise((resolve, reject) => {
      const method = name.replace(/(?:^|_)(.)/g, (_, letter) => letter.toUpperCase());
      stub[method](toProto(request), metadata, (error, response) => {
        if (!error) return resolve(fromProto(response));
        const { "zerogym-code": code, "zerogym-retryable": retryable } = error.metadata.getMap();
        reject({ code, retryable: retryable === "true", message: error.details, status: error.code });
      });
    });
  return { call, close: () => stub.getChannel().close() };
}

export async function playPeer(server) {
  const stub = new Gym(server.grpcAddress, grpc.credentials.createInsecure());
  const { path, requestSerialize, responseDeserialize } = Gym.service.Play;
  const stream = stub.makeBidiStreamRequest(path, (bytes) => bytes, responseDeserialize);
  const peer = framed(
    (requests) => stream.write(requestSerialize({ requests: toProto(requests) })),
    (data) => stream.write(Buffer.isBuffer(data) ? data : requestSerialize(data)),
    () => {
      stream.cancel();
      stub.getChannel().close();
    },
  );
  stream.on("data", (frame) => peer.receive(fromProto(frame.responses))).on("error", () => {});
  return peer;
}

export async function openSocket(server, path = "/v1/ws", ...settings) {
  const socket = new WebSocket(server.url.replace("http", "ws") + path, ...settings);
  await once(socket, "open");
  return socket;
}

async function socketPeer(server, binary) {
  const socket = await openSocket(server);
  const peer = framed(
    (requests) => socket.send(binary ? packr.pack({ requests }) : JSON.stringify({ requests })),
    (data) => socket.send(data, { binary }),
    () => socket.terminate(),
  );
  socket.on("message", (data) => peer.receive((binary ? packr.unpack(data) : JSON.parse(data)).responses));
  return peer;
}

/** Presents the OpenEnv socket as the three calls that it has. */
async function openEnvPeer(server) {
  let socket;
  const ask = async (type, data) => {
    socket.send(JSON.stringify({ type, data }));
    const reply = JSON.parse((await once(socket, "message"))[0]);
    if (reply.type === "error") throw { ...reply.data, code: reply.data.zerogym_code };
    return reply.data;
  };
  const outcomeOf = ({ observation, reward, metadata: all }) => {
    const { score, reward_parts, terminated, truncated, seed, ...metadata } = all;
    return { seed, outcome: { observation, reward, reward_parts, score, terminated, truncated, metadata } };
  };
  return {
    async call(name, { env = "selfevo", seed, options, text, finish_reason, action }) {
      if (name === "reset" || !socket) {
        socket?.close();
        socket = await openSocket(server, `/envs/${env}/ws`);
      }
      if (name === "reset") return outcomeOf(await ask("reset", { seed, ...options }));
      return name === "step" ? outcomeOf(await ask("step", action ?? { text, finish_reason })) : ask("state");
    },
    close: () => socket?.terminate(),
  };
}

export const FRAMED_PEERS = {
  "gRPC Play": playPeer,
  "WebSocket JSON": (server) => socketPeer(server, false),
  "WebSocket MessagePack": (server) => socketPeer(server, true),
};
export const WHOLE_PEERS = { "gRPC unary": unaryPeer, ...FRAMED_PEERS };
export const ALL_PEERS = { ...WHOLE_PEERS, OpenEnv: openEnvPeer };
