import { isIP } from "node:net";
import * as grpc from "@grpc/grpc-js";
import { protoPath as HEALTH_PROTO, HealthImplementation } from "grpc-health-check";
import { type ErrorCode, GymError, messageOf } from "../../envs/core/errors.js";
import type { CallName, FrameResponse } from "../../proto/calls.js";
import { type Codec, codecOf, METHODS, PROTO_PATH } from "../../proto/protobuf.js";
import type { Access } from "../access.js";
import type { Gym } from "../gym.js";
import { Flow } from "./flow.js";
import { whileAdmitted } from "./intake.js";
import { parseJson } from "./json-text.js";
import { cannotListen, GOODBYE_MS, type Listener, type Place } from "./listener.js";
import { type Encode, PlaySession } from "./play-session.js";
import { reflectionOf } from "./reflection.js";

const SERVICE = "zerogym.v1.Gym";
const HEALTH_MS = 200;
const INT32_MAX = 2 ** 31 - 1;

const STATUS: Readonly<Record<ErrorCode, grpc.status>> = {
  MALFORMED_FRAME: grpc.status.INVALID_ARGUMENT,
  INVALID_REQUEST: grpc.status.INVALID_ARGUMENT,
  INVALID_OPTIONS: grpc.status.INVALID_ARGUMENT,
  INVALID_ACTION: grpc.status.INVALID_ARGUMENT,
  UNKNOWN_ENVIRONMENT: grpc.status.NOT_FOUND,
  UNKNOWN_EPISODE: grpc.status.NOT_FOUND,
  EPISODE_ENDED: grpc.status.FAILED_PRECONDITION,
  NOT_FOUND: grpc.status.NOT_FOUND,
  CONFLICT: grpc.status.ALREADY_EXISTS,
  SPEC_MISMATCH: grpc.status.FAILED_PRECONDITION,
  VERDICT_NEEDED: grpc.status.FAILED_PRECONDITION,
  TOOL_RESULT_NEEDED: grpc.status.FAILED_PRECONDITION,
  TOO_LARGE: grpc.status.OUT_OF_RANGE,
  UNAUTHENTICATED: grpc.status.UNAUTHENTICATED,
  GRADER_FAILED: grpc.status.FAILED_PRECONDITION,
  STORE_FAILED: grpc.status.INTERNAL,
  INTERNAL: grpc.status.INTERNAL,
  OVERLOADED: grpc.status.RESOURCE_EXHAUSTED,
  UNAVAILABLE: grpc.status.UNAVAILABLE,
};

/** Serves `zerogym.v1.Gym`, with health checks and reflection. */
export async function listenGrpc(gym: Gym, access: Access, place: Place): Promise<Listener> {
  const server = new grpc.Server({
    "grpc.max_receive_message_length": Math.min(gym.limits.frame_bytes, INT32_MAX),
    "grpc.max_connection_idle_ms": Math.min(gym.limits.lease_seconds * 1000, INT32_MAX),
    "grpc.max_concurrent_streams": 1024,
    "grpc.enable_channelz": 0,
    "grpc-node.flow_control_window": 4 * 2 ** 20,
    interceptors: access.needsToken ? [tokenGuard(access)] : [],
  });
  const endings = new Set<() => void>();
  // Messages are decoded by the handlers, so that one that cannot be read gets a typed error.
  const raw = (bytes: Buffer): Buffer => bytes;
  for (const { name, requestType, responseType, requestStream } of METHODS) {
    const handler = requestStream
      ? playHandler(gym, endings)
      : unaryHandler(gym, callName(name), codecOf(requestType, readField), codecOf(responseType));
    server.register(`/${SERVICE}/${name}`, handler, raw, raw, requestStream ? "bidi" : "unary");
  }
  const health = new HealthImplementation({ "": "SERVING", [SERVICE]: "SERVING" });
  health.addToServer(server);
  reflectionOf([PROTO_PATH, HEALTH_PROTO], "zerogym.v1.Outcome").addToServer(server);

  const { host, tls } = place;
  const credentials = tls
    ? grpc.ServerCredentials.createSsl(null, [{ cert_chain: tls.cert, private_key: tls.key }])
    : grpc.ServerCredentials.createInsecure();
  const port = await new Promise<number>((resolve, reject) => {
    server.bindAsync(`${isIP(host) === 6 ? `[${host}]` : host}:${place.port}`, credentials, (error, bound) =>
      error ? reject(cannotListen(place, "--grpc-port", error)) : resolve(bound),
    );
  });
  let serving = true;
  const watcher = setInterval(() => {
    if (serving === gym.healthy) return;
    serving = gym.healthy;
    for (const name of ["", SERVICE]) health.setStatus(name, serving ? "SERVING" : "NOT_SERVING");
  }, HEALTH_MS).unref();
  return {
    port,
    async close(): Promise<void> {
      clearInterval(watcher);
      for (const end of endings) end();
      // A client that is not reading never closes its side, so the wait for that is short.
      await new Promise((resolve) => {
        server.tryShutdown(resolve);
        setTimeout(resolve, GOODBYE_MS).unref();
      });
      server.forceShutdown();
    },
  };
}

function callName(method: string): CallName {
  return method.replace(/\B[A-Z]/g, "_$&").toLowerCase() as CallName;
}

/** Leaves the error in place of a field that is not JSON, so that only its own request fails. */
function readField(text: string): unknown {
  try {
    return parseJson(text);
  } catch (error) {
    return error;
  }
}

function decode<Value>(codec: Codec<Value>, bytes: Buffer): Value {
  try {
    return codec.decode(bytes);
  } catch (error) {
    throw new GymError("MALFORMED_FRAME", `not a message of zerogym/v1/gym.proto: ${messageOf(error)}`);
  }
}

function statusOf(error: GymError): grpc.StatusObject {
  const metadata = new grpc.Metadata();
  metadata.set("zerogym-code", error.code);
  metadata.set("zerogym-retryable", String(error.retryable));
  // Clients refuse trailers beyond 8 KiB, so large details travel only in `Play`.
  const details = Buffer.from(JSON.stringify(error.details ?? {}));
  if (error.details && details.length <= 3000) metadata.set("zerogym-details-bin", details);
  const message = Buffer.from(error.message).subarray(0, 1200).toString();
  return { code: STATUS[error.code] ?? grpc.status.INTERNAL, details: message, metadata };
}

function unaryHandler(
  gym: Gym,
  name: CallName,
  request: Codec<never>,
  response: Codec,
): grpc.handleUnaryCall<Buffer, Buffer> {
  const serve = async (call: grpc.ServerUnaryCall<Buffer, Buffer>): Promise<Buffer> => {
    const caller = {
      get gone(): boolean {
        return call.cancelled;
      },
    };
    return response.encode(await gym.call(name, decode(request, call.request), caller));
  };
  return (call, respond) => {
    whileAdmitted(call.request.length, () => serve(call)).then(
      (bytes) => respond(null, bytes),
      (error) => respond(statusOf(GymError.from(error))),
    );
  };
}

function playHandler(gym: Gym, endings: Set<() => void>): grpc.handleBidiStreamingCall<Buffer, Buffer> {
  const requests = codecOf<{ requests: unknown[] }>("PlayRequest", readField);
  const responses = codecOf<{ responses: readonly FrameResponse[] }>("PlayResponse");
  const encode: Encode = (list) => responses.encode({ responses: list });
  return (stream) => {
    const forget = (): void => {
      endings.delete(end);
      session.close();
    };
    const abort = (message: string): void => {
      forget();
      stream.emit("error", statusOf(new GymError("UNAVAILABLE", message)));
    };
    const end = (): void => session.whenIdle(() => abort("the server is stopping"));
    const flow = new Flow(
      {
        pause: () => stream.pause(),
        resume: () => stream.resume(),
        write: (data, written) => stream.write(data as Buffer, written),
        drop: () => abort("the stream was idle for a whole lease; open another"),
      },
      gym.limits,
    );
    const session = new PlaySession(gym, flow);
    endings.add(end);
    stream.on("data", (bytes: Buffer) =>
      session.receive(bytes.length, () => decode(requests, bytes).requests, encode),
    );
    stream.on("end", () =>
      session.whenIdle(() => {
        forget();
        stream.end();
      }),
    );
    stream.on("cancelled", forget);
  };
}

function tokenGuard(access: Access): grpc.ServerInterceptor {
  return (method, call) =>
    new grpc.ServerInterceptingCall(call, {
      start: (begin) =>
        begin({
          onReceiveMetadata: (metadata, pass) => {
            const open = method.path.startsWith("/grpc.health.v1.Health/");
            const error = open ? undefined : access.checkToken(metadata.get("authorization")[0]?.toString());
            if (error) call.sendStatus(statusOf(error));
            else pass(metadata);
          },
        }),
    });
}
