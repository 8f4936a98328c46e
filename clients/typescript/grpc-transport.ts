import type { ServiceError } from "@grpc/grpc-js";
import { GymError } from "../../envs/core/errors.js";
import type { FrameRequest, FrameResponse } from "../../proto/calls.js";
import type { Transport } from "./link.js";

/** Reaches `Play` at `host:port`, or with TLS at `grpcs://host:port`. `ca` is a PEM certificate to trust. */
export function grpcTransport(address: string, token: string | undefined, ca: string | undefined): Transport {
  return {
    address,
    async open({ onResponses, onClose }) {
      const [grpc, { codecOf }] = await Promise.all([
        import("@grpc/grpc-js"),
        import("../../proto/protobuf.js"),
      ]);
      const requests = codecOf<{ requests: readonly FrameRequest[] }>("PlayRequest");
      const responses = codecOf<{ responses: FrameResponse[] }>("PlayResponse");
      const credentials =
        address.startsWith("grpcs://") || ca !== undefined
          ? grpc.credentials.createSsl(ca === undefined ? null : Buffer.from(ca))
          : grpc.credentials.createInsecure();
      const target = address.replace(/^grpcs?:\/\//, "");
      const client = new grpc.Client(target, credentials, {
        "grpc.max_receive_message_length": -1,
        "grpc.enable_http_proxy": /^(localhost|127\.|\[::1\])/.test(target) ? 0 : 1,
        // A shared connection would keep its own backoff from an earlier failure.
        "grpc.use_local_subchannel_pool": 1,
        "grpc-node.flow_control_window": 4 * 2 ** 20,
      });
      const metadata = new grpc.Metadata();
      if (token !== undefined) metadata.set("authorization", `Bearer ${token}`);
      const encoded = (bytes: Buffer): Buffer => bytes;
      const stream = client.makeBidiStreamRequest(
        "/zerogym.v1.Gym/Play",
        encoded,
        responses.decode,
        metadata,
      );
      stream.on("data", (frame) => onResponses(frame.responses));
      stream.on("error", (error: ServiceError) =>
        onClose(
          error.code === grpc.status.UNAUTHENTICATED
            ? new GymError("UNAUTHENTICATED", error.details)
            : new GymError("UNAVAILABLE", `no connection to ${address} (${error.details})`),
        ),
      );
      stream.on("end", () => onClose(new GymError("UNAVAILABLE", `${address} ended the stream`)));
      return {
        send: (list) => void stream.write(requests.encode({ requests: list })),
        close(): void {
          stream.cancel();
          client.close();
        },
      };
    },
  };
}
