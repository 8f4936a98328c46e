// An episode keeps a snapshot for each of its steps, and one that holds a conversation grows with every turn.

import { readSpooled, type Spool, type Spooled } from "../../episodes/memory/spool.js";

/** The author's object, pickled, in base64 or on disk. */
export type Snapshot = string | Spooled;

const SPOOLED_FROM_CHARS = 8192;
/** A snapshot on disk counts this share of its size toward the memory limit, so that no episode grows without end. */
const SPOOLED_SHARE = 1 / 32;

export function spooledIfLarge(snapshot: Snapshot, spool: Spool): Snapshot {
  const isLarge = typeof snapshot === "string" && snapshot.length >= SPOOLED_FROM_CHARS;
  return isLarge ? spool.put(Buffer.from(snapshot, "base64")) : snapshot;
}

export function snapshotText(snapshot: Snapshot): string {
  return typeof snapshot === "string" ? snapshot : readSpooled(snapshot).toString("base64");
}

export function snapshotSize(snapshot: Snapshot): number {
  return typeof snapshot === "string" ? snapshot.length : Math.ceil(snapshot.bytes * SPOOLED_SHARE);
}
