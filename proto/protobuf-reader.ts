import protobuf from "protobufjs";
import { MAX_CONTAINERS } from "./calls.js";
import { type Fields, holdsJson, keyOf, tagOf } from "./protobuf-field.js";

type Read<T = unknown> = (reader: protobuf.Reader) => T;
type ReadMessage = (reader: protobuf.Reader, end: number) => Fields;
type ReadJson = (text: string) => unknown;

interface Slot {
  readonly key: string;
  readonly read: Read;
  readonly kind: "one" | "list" | "map";
}

const SCALARS: Readonly<Record<string, Read>> = {
  string: (reader) => reader.string(),
  bool: (reader) => reader.bool(),
  double: (reader) => reader.double(),
  uint32: (reader) => reader.uint32(),
  uint64(reader): number {
    const { high, low } = reader.uint64();
    return (high >>> 0) * 2 ** 32 + (low >>> 0);
  },
};

const SHARED_CHARS = 2 ** 16;

/** Of the decoding under way. */
let messagesRead = 0;

/** Reads a message straight into its value in calls.ts, with no message object in between. */
export function decoderOf(type: protobuf.Type, readJson: ReadJson): (bytes: Uint8Array) => Fields {
  const read = readerOf(type, readJson);
  return (bytes) => {
    messagesRead = 0;
    return read(protobuf.Reader.create(bytes), bytes.length);
  };
}

function readerOf(type: protobuf.Type, readJson: ReadJson): ReadMessage {
  const slots: (Slot | undefined)[] = [];
  for (const field of type.fieldsArray) {
    const kind = field.map ? "map" : field.repeated ? "list" : "one";
    slots[tagOf(field)] = { key: keyOf(field), read: valueReader(field, readJson), kind };
  }
  // Protobuf leaves out a plain field that has its default. In a request an empty string means absent.
  const plain = type.fieldsArray.filter(
    (field) =>
      field.repeated ||
      !(
        field.partOf ||
        field.resolvedType ||
        (field.type === "string" && (holdsJson(field) || isRequest(type)))
      ),
  );
  const read: ReadMessage = (reader, end) => {
    if (++messagesRead > MAX_CONTAINERS) throw new RangeError(`it holds over ${MAX_CONTAINERS} messages`);
    const value: Fields = {};
    for (const field of plain) value[field.name] = defaultOf(field);
    while (reader.pos < end) {
      const tag = reader.uint32();
      const slot = slots[tag];
      if (!slot) reader.skipType(tag & 7);
      else if (slot.kind === "one") value[slot.key] = slot.read(reader);
      else if (slot.kind === "list") (value[slot.key] as unknown[]).push(slot.read(reader));
      else Object.assign(value[slot.key] as Fields, slot.read(reader));
    }
    if (reader.pos > end) throw new RangeError(`a field runs past the end of its ${type.name}`);
    return value;
  };
  if (type.name !== "Outcome") return read;
  return (reader, end) => {
    const { prompt, observation, metadata = {}, ...rest } = read(reader, end);
    return { observation: { prompt, ...(observation as Fields) }, ...rest, metadata };
  };
}

function isRequest(type: protobuf.Type): boolean {
  return type.name.endsWith("Request");
}

function defaultOf(field: protobuf.Field): unknown {
  if (field.repeated) return [];
  if (field.map) return {};
  return field.type === "uint64" ? 0 : field.typeDefault;
}

function valueReader(field: protobuf.Field, readJson: ReadJson): Read {
  if (field.resolvedType instanceof protobuf.Type) return nested(readerOf(field.resolvedType, readJson));
  if (field.map) {
    const entry = new protobuf.Type("Entry")
      .add(new protobuf.Field("key", 1, "string"))
      .add(new protobuf.Field("value", 2, field.type));
    new protobuf.Root().add(entry).resolveAll();
    const read = nested(readerOf(entry, readJson));
    return (reader) => {
      const { key, value } = read(reader);
      return { [key as string]: value };
    };
  }
  if (!holdsJson(field)) return SCALARS[field.type] as Read;
  if (field.name === "options_json") return sharingReader(readJson);
  return (reader) => {
    const text = reader.string();
    return text === "" ? undefined : readJson(text);
  };
}

/** The resets of a batch mostly repeat their options, and then share one value. */
function sharingReader(readJson: ReadJson): Read {
  let lastText = "";
  let lastValue: unknown;
  return (reader) => {
    const text = reader.string();
    if (text === "") return undefined;
    if (text.length > SHARED_CHARS) return readJson(text);
    if (text !== lastText) [lastText, lastValue] = [text, readJson(text)];
    return lastValue;
  };
}

function nested(read: ReadMessage): Read<Fields> {
  return (reader) => read(reader, reader.uint32() + reader.pos);
}
