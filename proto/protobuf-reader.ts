import protobuf from "protobufjs";
import { MAX_CONTAINERS } from "./calls.js";
import { type Fields, holdsJson, keyOf, packedTagOf, tagOf } from "./protobuf-field.js";

import { type Reader, readEnd, readString, readUint32, SCALARS } from "./protobuf-scalars.js";

/** `earlier` is the field's value so far. A message that comes twice is merged into it; a scalar replaces it. */
type Read<T = unknown> = (reader: Reader, earlier?: unknown) => T;
type ReadMessage = (reader: Reader, end: number, earlier?: Fields) => Fields;
type ReadJson = (text: string) => unknown;

interface Slot {
  readonly key: string;
  readonly read: Read;
  readonly kind: "one" | "list" | "packed" | "map";
  /** The other members of its oneof, which it clears. */
  readonly rivals: readonly string[] | undefined;
}

const SHARED_CHARS = 2 ** 16;
const MAX_ENTRIES = 2 * MAX_CONTAINERS;

/** Of the decoding under way. */
let messagesRead = 0;
let entriesRead = 0;

/** Reads a message straight into its value in calls.ts, with no message object in between. */
export function decoderOf(type: protobuf.Type, readJson: ReadJson): (bytes: Uint8Array) => Fields {
  const read = readerOf(type, readJson);
  return (bytes) => {
    messagesRead = 0;
    entriesRead = 0;
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    return read(protobuf.Reader.create(buffer), bytes.length);
  };
}

function readerOf(type: protobuf.Type, readJson: ReadJson): ReadMessage {
  const slots: (Slot | undefined)[] = [];
  for (const field of type.fieldsArray) {
    const kind = field.map ? "map" : field.repeated ? "list" : "one";
    const others = field.partOf?.fieldsArray.filter((other) => other !== field) ?? [];
    const rivals = others.length > 0 ? others.map(keyOf) : undefined;
    const slot: Slot = { key: keyOf(field), read: valueReader(field, readJson), kind, rivals };
    slots[tagOf(field)] = slot;
    const packedTag = packedTagOf(field);
    if (packedTag) slots[packedTag] = { ...slot, kind: "packed" };
  }
  // Protobuf leaves out a plain field that has its default. In a request an empty string means absent.
  const plain = type.fieldsArray
    .filter(
      (field) =>
        field.repeated ||
        !(
          field.partOf ||
          field.resolvedType ||
          (field.type === "string" && (holdsJson(field) || isRequest(type)))
        ),
    )
    .map((field) => ({ key: keyOf(field), field }));
  const read: ReadMessage = (reader, end, earlier) => {
    if (++messagesRead > MAX_CONTAINERS) throw new RangeError(`it holds over ${MAX_CONTAINERS} messages`);
    const value: Fields = earlier ?? {};
    if (!earlier) for (const { key, field } of plain) value[key] = defaultOf(field);
    let mayHoldRival = earlier !== undefined;
    while (reader.pos < end) {
      const tag = readUint32(reader);
      const slot = slots[tag];
      if (slot?.rivals) {
        if (mayHoldRival) for (const rival of slot.rivals) delete value[rival];
        mayHoldRival = true;
      }
      if (!slot) skip(reader, tag);
      else if (slot.kind === "one") value[slot.key] = slot.read(reader, value[slot.key]);
      else if (slot.kind === "list") append(value[slot.key] as unknown[], slot.read(reader));
      else if (slot.kind === "packed") readPacked(reader, slot.read, value[slot.key] as unknown[]);
      else Object.assign(value[slot.key] as Fields, slot.read(reader));
    }
    if (reader.pos > end) throw new RangeError(`a field runs past the end of its ${type.name}`);
    return value;
  };
  if (type.name !== "Outcome") return read;
  return (reader, end, earlier) => {
    const {
      prompt,
      observation,
      metadata = {},
      ...rest
    } = read(reader, end, earlier && withPromptApart(earlier));
    return { observation: { prompt, ...(observation as Fields) }, ...rest, metadata };
  };
}

function readPacked(reader: Reader, read: Read, list: unknown[]): void {
  const end = readEnd(reader);
  while (reader.pos < end) append(list, read(reader));
  if (reader.pos > end) throw new RangeError("a number runs past the end of its list");
}

/** An entry can be one byte on the wire, and takes eight or more in the heap. */
function append(list: unknown[], entry: unknown): void {
  if (++entriesRead > MAX_ENTRIES) throw new RangeError(`its lists hold over ${MAX_ENTRIES} entries`);
  list.push(entry);
}

function withPromptApart({ observation: whole, ...rest }: Fields): Fields {
  const { prompt, ...observation } = whole as Fields;
  return { prompt, observation, ...rest };
}

function skip(reader: Reader, tag: number): void {
  if (tag < 8) throw new RangeError("a field has the number 0");
  if ((tag & 7) === 2) reader.pos = readEnd(reader);
  else if ((tag & 7) === 0) readUint32(reader);
  else reader.skipType(tag & 7);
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
  if (["options_json", "labels_json", "pins_json"].includes(field.name)) return sharingReader(readJson);
  return (reader) => {
    const text = readString(reader);
    return text === "" ? undefined : readJson(text);
  };
}

/** The resets of a batch mostly repeat their options and labels, and then share one value of each. */
function sharingReader(readJson: ReadJson): Read {
  let lastText = "";
  let lastValue: unknown;
  return (reader) => {
    const text = readString(reader);
    if (text === "") return undefined;
    if (text.length > SHARED_CHARS) return readJson(text);
    if (text !== lastText) [lastText, lastValue] = [text, readJson(text)];
    return lastValue;
  };
}

function nested(read: ReadMessage): Read<Fields> {
  return (reader, earlier) => read(reader, readEnd(reader), earlier as Fields | undefined);
}
