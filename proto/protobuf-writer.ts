// Writes the values of calls.ts as protobuf in one pass. protobufjs's own writer makes an object for each
// field, which is a fifth of the server's time on a batch of steps.

import protobuf from "protobufjs";
import type { JsonObject } from "../envs/core/json.js";
import { type Fields, holdsJson, keyOf, packedTagOf, tagOf } from "./protobuf-field.js";
import { withoutPrompt } from "./record.js";

const FIRST_BYTES = 256 * 2 ** 10;
/** A length is written after its content, in a gap of this size. Protobuf allows the padding. */
const LENGTH_BYTES = 4;
/** Up to this length a loop copies a string faster than a call into Node. */
const SHORT_STRING = 24;

class Output {
  #bytes = Buffer.allocUnsafeSlow(FIRST_BYTES);
  #end = 0;

  varint(value: number): void {
    this.#reserve(10);
    let rest = value;
    for (; rest > 127; rest = Math.floor(rest / 128)) this.#bytes[this.#end++] = (rest & 127) | 128;
    this.#bytes[this.#end++] = rest;
  }

  double(value: number): void {
    this.#reserve(8);
    this.#end = this.#bytes.writeDoubleLE(value, this.#end);
  }

  /** Half of a surrogate pair becomes U+FFFD: a reader drops the whole frame over invalid UTF-8. */
  string(text: string): void {
    this.#reserve(LENGTH_BYTES + 3 * text.length);
    if (text.length <= SHORT_STRING && this.#ascii(text)) return;
    const start = this.open();
    this.#end += this.#bytes.write(text, start);
    this.close(start);
  }

  /** Leaves room for a length, and gives the place where the content starts. */
  open(): number {
    this.#reserve(LENGTH_BYTES);
    this.#end += LENGTH_BYTES;
    return this.#end;
  }

  close(start: number): void {
    const length = this.#end - start;
    if (length >= 2 ** 28) throw new RangeError("a message cannot be 256 MiB or more");
    this.#bytes[start - 4] = (length & 127) | 128;
    this.#bytes[start - 3] = ((length >> 7) & 127) | 128;
    this.#bytes[start - 2] = ((length >> 14) & 127) | 128;
    this.#bytes[start - 1] = length >> 21;
  }

  /** Gives a copy of what `fill` writes, and is empty again whatever happens. */
  take(fill: () => void): Buffer {
    try {
      fill();
      return Buffer.from(this.#bytes.subarray(0, this.#end));
    } finally {
      this.#end = 0;
      if (this.#bytes.length > 8 * FIRST_BYTES) this.#bytes = Buffer.allocUnsafeSlow(FIRST_BYTES);
    }
  }

  #ascii(text: string): boolean {
    const bytes = this.#bytes;
    let end = this.#end;
    bytes[end++] = text.length;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code > 127) return false;
      bytes[end++] = code;
    }
    this.#end = end;
    return true;
  }

  #reserve(count: number): void {
    if (this.#end + count <= this.#bytes.length) return;
    const larger = Buffer.allocUnsafeSlow(2 * this.#end + count);
    this.#bytes.copy(larger, 0, 0, this.#end);
    this.#bytes = larger;
  }
}

type Write<T = never> = (value: T) => void;

const output = new Output();

export function encoderOf(type: protobuf.Type): (value: Fields) => Buffer {
  const write = messageWriter(type);
  return (value) => output.take(() => write(value));
}

function messageWriter(type: protobuf.Type): Write<Fields> {
  const writers = new Map(type.fieldsArray.map((field) => [keyOf(field), fieldWriter(field)]));
  if (type.name === "Outcome") {
    const [prompt, others] = [writers.get("prompt"), writers.get("observation")] as [
      Write<unknown>,
      Write<Fields>,
    ];
    writers.set("observation", (observation: Fields) => {
      prompt(observation.prompt);
      others(withoutPrompt(observation as JsonObject));
    });
  }
  return (value) => {
    for (const key in value) {
      const item = value[key];
      if (item === undefined || item === null) continue;
      const write = writers.get(key);
      if (!write) throw new TypeError(`${type.name} has no field "${key}"`);
      write(item as never);
    }
  };
}

function fieldWriter(field: protobuf.Field): Write {
  const tag = tagOf(field);
  const write = valueWriter(field) as Write<unknown>;
  if (field.map) {
    const valueTag = tagOf(new protobuf.Field("value", 2, field.type));
    return (entries: Fields) => {
      for (const key in entries) {
        output.varint(tag);
        const start = output.open();
        output.varint((1 << 3) | 2);
        output.string(key);
        output.varint(valueTag);
        write(entries[key]);
        output.close(start);
      }
    };
  }
  const packedTag = packedTagOf(field);
  if (packedTag) {
    return (items: unknown) => {
      output.varint(packedTag);
      const start = output.open();
      for (const item of listOf(field, items)) write(item);
      output.close(start);
    };
  }
  const one: Write<unknown> = (value) => {
    output.varint(tag);
    write(value);
  };
  return field.repeated ? (items: unknown) => listOf(field, items).forEach(one) : one;
}

function listOf(field: protobuf.Field, items: unknown): unknown[] {
  if (Array.isArray(items)) return items;
  throw new TypeError(`${field.name}: expected a list`);
}

function valueWriter(field: protobuf.Field): Write {
  const refuse = (expected: string): never => {
    throw new TypeError(`${field.name}: expected ${expected}`);
  };
  if (field.resolvedType instanceof protobuf.Type) {
    const write = messageWriter(field.resolvedType);
    return (value: Fields) => {
      const start = output.open();
      write(value);
      output.close(start);
    };
  }
  if (holdsJson(field))
    return (value) => output.string((value ?? null) === null ? "" : JSON.stringify(value));
  switch (field.type) {
    case "string":
      return (text) => output.string(typeof text === "string" ? text : refuse("a string"));
    case "bool":
      return (value) => output.varint(value ? 1 : 0);
    case "double":
      return (value) => output.double(typeof value === "number" ? value : refuse("a number"));
    default: {
      const bits = field.type === "uint64" ? 53 : 32;
      const [limit, expected] = [2 ** bits, `a whole number from 0 to 2^${bits}-1`];
      return (value: number) =>
        output.varint(Number.isInteger(value) && value >= 0 && value < limit ? value : refuse(expected));
    }
  }
}
