import protobuf from "protobufjs";
import { packagePath } from "../envs/core/package-root.js";
import { decoderOf } from "./protobuf-reader.js";
import { encoderOf } from "./protobuf-writer.js";

export const PROTO_PATH = packagePath("proto/zerogym/v1/gym.proto");

const root = new protobuf.Root().loadSync(PROTO_PATH, { keepCase: true }).resolveAll() as protobuf.Root;

/** The service's methods, as the proto declares them. */
export const METHODS: readonly protobuf.Method[] = root.lookupService("zerogym.v1.Gym").methodsArray;

/** Turns the values of calls.ts into a message's bytes and back. */
export interface Codec<Value = unknown> {
  encode(value: Value): Buffer;
  decode(bytes: Uint8Array): Value;
}

/** `readJson` gives the value of a `*_json` field's text. */
export function codecOf<Value>(
  message: string,
  readJson: (text: string) => unknown = JSON.parse,
): Codec<Value> {
  const type = root.lookupType(`zerogym.v1.${message}`);
  return {
    encode: encoderOf(type) as (value: Value) => Buffer,
    decode: decoderOf(type, readJson) as (bytes: Uint8Array) => Value,
  };
}
