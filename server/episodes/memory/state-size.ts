import { heapBytes } from "../json-size.js";

const SLOT_BYTES = 8;
/** A state is plain data, but nothing enforces that, so a walk must also end on a cycle. */
const MOST = { depth: 32, objects: 10_000, items: 1000 };

let objectsLeft = 0;

/**
 * What a state takes in the heap beyond the one before it. Every state of an episode is kept, for forks, and may
 * hold a completion long after the turn's own text has gone to the spool.
 */
export function stateSize(state: unknown, before: unknown): number {
  objectsLeft = MOST.objects;
  return growth(state, before, 0);
}

function growth(value: unknown, before: unknown, depth: number): number {
  if (value === before) return 0;
  if (typeof value === "string") return heapBytes(value);
  if (typeof value !== "object" || value === null || depth > MOST.depth || objectsLeft-- <= 0) return 0;
  if (ArrayBuffer.isView(value)) return value.byteLength;
  let bytes = 0;
  if (Array.isArray(value)) {
    // What is new mostly stands last.
    for (let index = value.length - 1; index >= Math.max(0, value.length - MOST.items); index--)
      bytes += growth(value[index], (before as unknown[] | null | undefined)?.[index], depth + 1);
    return bytes + SLOT_BYTES * value.length;
  }
  if (value instanceof Map) {
    const old = before instanceof Map ? before : undefined;
    for (const [key, item] of value) bytes += SLOT_BYTES + growth(item, old?.get(key), depth + 1);
    return bytes;
  }
  const [fields, old] = [value, before] as (Record<string, unknown> | null | undefined)[];
  for (const key in fields) bytes += SLOT_BYTES + growth(fields[key], old?.[key], depth + 1);
  return bytes;
}
