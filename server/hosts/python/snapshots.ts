// An episode keeps a snapshot for each of its steps, and one that holds a conversation grows with every turn.

import { readSpooled, Spool, type Spooled } from "../../episodes/memory/spool.js";

/** The author's object, pickled, in base64 or on disk. */
export type Snapshot = string | Spooled;

const SPOOLED_FROM_CHARS = 8192;
/** A snapshot on disk counts this share of its size toward the memory limit, so that no episode grows without end. */
const SPOOLED_SHARE = 1 / 32;

const spool = new Spool();

export function keptSnapshot(base64: string): Snapshot {
  return base64.length < SPOOLED_FROM_CHARS ? base64 : spool.put(Buffer.from(base64, "base64"));
}

export function snapshotText(snapshot: Snapshot): string {
  return typeof snapshot === "string" ? snapshot : readSpooled(snapshot).toString("base64");
}

export function snapshotSize(snapshot: Snapshot): number {
  return typeof snapshot === "string" ? snapshot.length : Math.ceil(snapshot.bytes * SPOOLED_SHARE);
}
