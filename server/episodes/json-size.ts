import { GymError } from "../../envs/core/errors.js";

/** Strings shorter than this count a byte for each character, which spares a scan. */
const SHORT = 1024;
const CONTAINER_BYTES = 32;

/**
 * Gives the size of a JSON value in bytes, roughly. Throws when it nests deeper than `maxDepth` or holds
 * what JSON cannot, as a MessagePack frame may.
 */
export function checkedSize(value: unknown, maxDepth: number, subject: string, depth = 0): number {
  switch (typeof value) {
    case "string":
      return value.length < SHORT ? value.length + 2 : Buffer.byteLength(value);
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
        for (const item of value) bytes += checkedSize(item, maxDepth, subject, depth + 1);
        return bytes;
      }
      const prototype = Object.getPrototypeOf(value);
      if (prototype !== Object.prototype && prototype !== null) break;
      for (const key in value) {
        bytes +=
          key.length + checkedSize((value as Record<string, unknown>)[key], maxDepth, subject, depth + 1);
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
