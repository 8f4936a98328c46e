import { GymError } from "../../envs/core/errors.js";

/** Strings shorter than this count a byte for each character, which spares a scan. */
const SHORT = 256;
const WIDE = /[^\0-\xff]/;
const CONTAINER_BYTES = 32;

/**
 * Gives the size of a JSON value in bytes, roughly. Throws when it nests deeper than `maxDepth` or holds
 * what JSON cannot, as a MessagePack frame may.
 */
export function checkedSize(value: unknown, maxDepth: number, subject: string): number {
  return sizeOf(value, maxDepth, subject, 0, Buffer.byteLength);
}

/** As `checkedSize`, but in characters, which spares a scan of long strings. */
export function checkedLength(value: unknown, maxDepth: number, subject: string): number {
  return sizeOf(value, maxDepth, subject, 0, lengthOf);
}

function lengthOf(text: string): number {
  return text.length;
}

/** As `checkedSize`, but of the value in the heap, where one wide character doubles the size of its string. */
export function heapSize(value: unknown, maxDepth: number, subject: string): number {
  return sizeOf(value, maxDepth, subject, 0, heapBytes);
}

export function heapBytes(text: string): number {
  return WIDE.test(text) ? 2 * text.length : text.length;
}

function sizeOf(
  value: unknown,
  maxDepth: number,
  subject: string,
  depth: number,
  bytesOf: (text: string) => number,
): number {
  switch (typeof value) {
    case "string":
      return value.length < SHORT ? value.length + 2 : bytesOf(value);
    case "boolean":
    case "undefined":
      return 4;
    case "number":
      if (Number.isFinite(value)) return 4;
      break;
    case "object": {
      if (value === null) return 4;
      if (depth >= maxDepth) {
        throw new GymError("TOO_LARGE", `${subject} nests deeper than ${maxDepth} levels (--json-depth)`);
      }
      let bytes = CONTAINER_BYTES;
      if (Array.isArray(value)) {
        for (const item of value) bytes += sizeOf(item, maxDepth, subject, depth + 1, bytesOf);
        return bytes;
      }
      const prototype = Object.getPrototypeOf(value);
      if (prototype !== Object.prototype && prototype !== null) break;
      for (const key in value) {
        bytes +=
          key.length + sizeOf((value as Record<string, unknown>)[key], maxDepth, subject, depth + 1, bytesOf);
      }
      return bytes;
    }
  }
  // The gRPC decoder leaves its error in place of a field that is not JSON, so that only its own item fails.
  if (value instanceof GymError) throw new GymError("INVALID_REQUEST", `${subject}: ${value.message}`);
  throw new GymError(
    "INVALID_REQUEST",
    `${subject} holds a value that JSON cannot, such as bytes or NaN; send it as a string`,
  );
}

/** For what environments give. It only stops a cycle. */
const OWN_DEPTH = 512;

/** The size in the heap of what an environment gave. A fault in it is the server's, not the caller's. */
export function ownSize(value: unknown): number {
  try {
    return heapSize(value, OWN_DEPTH, "what the environment gave");
  } catch (error) {
    throw new GymError("INTERNAL", (error as GymError).message);
  }
}
