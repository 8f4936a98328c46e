import type { LiveLog } from "../../../envs/core/live/kind.js";
import { heapBytes } from "../json-size.js";
import { readSpooled, SPOOLED_FROM_BYTES, type Spool, type Spooled } from "./spool.js";

/** The `text` of a live log's entry, which only a rebuild reads. It goes to the spool with the old turns. */
export class LogText {
  /** Public, so that it counts toward the size of its state. */
  held: string | Spooled;

  constructor(text: string) {
    this.held = text;
  }

  read(): string {
    return typeof this.held === "string" ? this.held : readSpooled(this.held).toString();
  }
}

/** Spools the long texts of a log, and tells `freed` the size of each. */
export function spoolLog(log: LiveLog, spool: Spool, freed: (bytes: number) => void): void {
  for (const { text } of log as LiveLog<{ text?: unknown }>) {
    if (!(text instanceof LogText) || typeof text.held !== "string") continue;
    if (text.held.length < SPOOLED_FROM_BYTES) continue;
    const bytes = heapBytes(text.held);
    text.held = spool.put(Buffer.from(text.held));
    freed(bytes);
  }
}
