// An empty object is one byte on the wire and about sixty in memory, so a frame within the size limit could
// still exhaust the heap. These count a frame's objects and lists before any is made.

import { GymError } from "../../envs/core/errors.js";
import { MAX_CONTAINERS } from "../../proto/calls.js";

const [QUOTE, BACKSLASH, BRACKET, BRACE] = [...'"\\[{'].map((mark) => mark.charCodeAt(0));

/** For MessagePack's type bytes from 0xc0: the bytes of a length that follows, and of fixed data. */
const LENGTH_BYTES = [
  0, 0, 0, 0, 1, 2, 4, 1, 2, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 0, 0, 0, 0,
];
const FIXED_BYTES = [
  0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 2, 3, 5, 9, 17, 0, 0, 0, 2, 4, 2, 4,
];

function tooManyContainers(): GymError {
  return new GymError(
    "TOO_LARGE",
    `a frame holds at most ${MAX_CONTAINERS} objects and lists; send it in parts`,
  );
}

export function checkJsonContainers(text: string): void {
  if (text.length <= MAX_CONTAINERS) return;
  let [count, inString] = [0, false];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) inString = !inString;
    else if (code === BACKSLASH) at++;
    else if (!inString && (code === BRACKET || code === BRACE) && ++count > MAX_CONTAINERS)
      throw tooManyContainers();
  }
}

export function checkMessagePackContainers(bytes: Buffer): void {
  if (bytes.length <= MAX_CONTAINERS) return;
  let count = 0;
  for (let at = 0; at < bytes.length; ) {
    const type = bytes[at++] as number;
    if (type < 0x80 || type >= 0xe0) continue;
    if (type >= 0xa0 && type < 0xc0) {
      at += type & 0x1f;
      continue;
    }
    const lengthBytes = LENGTH_BYTES[type - 0xc0] ?? 0;
    if (at + lengthBytes > bytes.length) return;
    at += lengthBytes + (lengthBytes && bytes.readUIntBE(at, lengthBytes)) + (FIXED_BYTES[type - 0xc0] ?? 0);
    // Maps, arrays, binary data and extensions each become an object.
    const scalar =
      (type >= 0xc0 && type <= 0xc3) || (type >= 0xca && type <= 0xd3) || (type >= 0xd9 && type <= 0xdb);
    if (!scalar && ++count > MAX_CONTAINERS) throw tooManyContainers();
  }
}
