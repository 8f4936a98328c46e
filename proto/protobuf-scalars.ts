// The scalars of the encoding specification. protobufjs's own readers cut a long string short, let invalid UTF-8
// through, and lose their place in a varint of six to nine bytes.

import { isUtf8 } from "node:buffer";
import type protobuf from "protobufjs";

/** Its `buf` is a `Buffer`. */
export type Reader = protobuf.Reader;

const VARINT_BYTES = 10;

/** The bits above the low 32 of the varint that was read last. */
let high = 0;

/** The low 32 bits of a varint. */
export function readUint32(reader: Reader): number {
  const { buf, len } = reader;
  let low = 0;
  high = 0;
  for (let place = 0; place < VARINT_BYTES && reader.pos < len; place++) {
    const byte = buf[reader.pos++] as number;
    const bits = byte & 127;
    if (place < 5) low |= bits << (7 * place);
    if (place >= 4) high |= place === 4 ? bits >> 4 : bits << (7 * place - 32);
    if (byte < 128) return low >>> 0;
  }
  throw new RangeError("a number is cut short or too long");
}

/** Where the field ends whose length stands next. */
export function readEnd(reader: Reader): number {
  const end = readUint32(reader) + reader.pos;
  if (end > reader.len || high !== 0) throw new RangeError("a field runs past the end of the message");
  return end;
}

export function readString(reader: Reader): string {
  const end = readEnd(reader);
  const [bytes, start] = [reader.buf as Buffer, reader.pos];
  const text = bytes.toString("utf8", start, end);
  // Only a text with a replacement character can have come from invalid bytes.
  if (text.includes("\ufffd") && !isUtf8(bytes.subarray(start, end))) {
    throw new RangeError("a string is not valid UTF-8");
  }
  reader.pos = end;
  return text;
}

export const SCALARS: Readonly<Record<string, (reader: Reader) => unknown>> = {
  string: readString,
  bool: (reader) => readUint32(reader) !== 0 || high !== 0,
  double: (reader) => reader.double(),
  uint32: readUint32,
  uint64: (reader) => readUint32(reader) + (high >>> 0) * 2 ** 32,
};
