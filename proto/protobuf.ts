import protobuf from "protobufjs";
import { packagePath } from "../envs/core/package-root.js";

export const PROTO_PATH = packagePath("proto/zerogym/v1/gym.proto");

const JSON_SUFFIX = "_json";
const root = new protobuf.Root().loadSync(PROTO_PATH, { keepCase: true }).resolveAll() as protobuf.Root;

/** The service's methods, as the proto declares them. */
export const METHODS: readonly protobuf.Method[] = root.lookupService("zerogym.v1.Gym").methodsArray;

type Fields = Record<string, unknown>;
type Convert = (value: never) => unknown;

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
  const write = writerOf(type);
  const read = readerOf(type, readJson);
  return {
    encode: (value) => type.encode(write(value as Fields)).finish() as Buffer,
    decode: (bytes) => read(type.decode(bytes) as unknown as Fields) as Value,
  };
}

function keyOf(field: protobuf.Field): string {
  return field.name.endsWith(JSON_SUFFIX) ? field.name.slice(0, -JSON_SUFFIX.length) : field.name;
}

function eachOf(field: protobuf.Field, convert: Convert): Convert {
  return field.repeated ? (items: never[]) => items.map((item) => convert(item)) : convert;
}

const same = (value: unknown): unknown => value;

function writerOf(type: protobuf.Type): (value: Fields) => Fields {
  if (type.name === "Outcome") return writeOutcome;
  const plan = new Map<string, { name: string; convert: Convert }>();
  for (const field of type.fieldsArray) {
    let convert: Convert = same;
    if (field.resolvedType instanceof protobuf.Type) convert = eachOf(field, writerOf(field.resolvedType));
    else if (field.name.endsWith(JSON_SUFFIX)) convert = (value) => JSON.stringify(value);
    // A protobuf reader drops the whole frame over a string that is not valid UTF-8.
    else if (field.type === "string") convert = (text: string) => text.toWellFormed();
    else if (!field.map && field.type.startsWith("uint")) convert = (value) => unsigned(value, field);
    plan.set(keyOf(field), { name: field.name, convert });
  }
  return (value) => {
    const message: Fields = {};
    for (const key in value) {
      const step = plan.get(key);
      if (!step) throw new TypeError(`${type.name} has no field "${key}"`);
      if (value[key] !== undefined) message[step.name] = step.convert(value[key] as never);
    }
    return message;
  };
}

/** protobufjs would round or wrap any other number without a word. */
function unsigned(value: number, field: protobuf.Field): number {
  const bits = field.type === "uint64" ? 53 : 32;
  if (Number.isInteger(value) && value >= 0 && value < 2 ** bits) return value;
  throw new TypeError(`${field.name}: expected a whole number from 0 to 2^${bits}-1`);
}

function writeOutcome(outcome: Fields): Fields {
  const { prompt, ...rest } = outcome.observation as Fields;
  return {
    prompt,
    observation_json: JSON.stringify(rest),
    reward: outcome.reward,
    reward_parts: outcome.reward_parts,
    score: outcome.score,
    terminated: outcome.terminated,
    truncated: outcome.truncated,
    metadata_json: JSON.stringify(outcome.metadata),
  };
}

function readerOf(type: protobuf.Type, readJson: (text: string) => unknown): (message: Fields) => Fields {
  const plan = new Map<string, { key: string; convert: Convert }>();
  // Protobuf leaves out a plain field that has its default, so those are filled in first.
  const defaults: Fields = {};
  for (const field of type.fieldsArray) {
    const json = field.name.endsWith(JSON_SUFFIX);
    let convert: Convert = same;
    if (field.resolvedType instanceof protobuf.Type)
      convert = eachOf(field, readerOf(field.resolvedType, readJson));
    else if (json) convert = (text: string) => (text === "" ? undefined : readJson(text));
    else if (field.type === "uint64")
      convert = (long: protobuf.Long) => (long.high >>> 0) * 2 ** 32 + (long.low >>> 0);
    plan.set(field.name, { key: keyOf(field), convert });
    const plain = !field.partOf && !field.repeated && !field.map && !field.resolvedType && !json;
    // In a request an empty string means absent.
    if (plain && !(field.type === "string" && type.name.endsWith("Request"))) {
      defaults[field.name] = field.type === "uint64" ? 0 : field.typeDefault;
    }
  }
  const read = (message: Fields): Fields => {
    const value = { ...defaults };
    for (const name of Object.keys(message)) {
      const { key, convert } = plan.get(name) as { key: string; convert: Convert };
      value[key] = convert(message[name] as never);
    }
    return value;
  };
  if (type.name !== "Outcome") return read;
  return (message) => {
    const { prompt, observation, metadata = {}, ...rest } = read(message);
    return { observation: { prompt, ...(observation as Fields) }, ...rest, metadata };
  };
}
