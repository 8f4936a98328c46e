import { storeSizeText } from "../../../proto/store.js";
import type { Log } from "../../log.js";
import type { Space } from "../../store/database.js";

/** The store's size is first told when it passes this, and again each time that it doubles. */
const TOLD_FROM_BYTES = 2 * 2 ** 30;
/** The disk is running out when it has less free than this many reserves, or than the store holds. */
const WARNED_RESERVES = 5;
const FIX = "Free its room with `zerogym runs delete`, or cap it with --record-bytes.";

/** Tells the log how large the store grows, and warns while there is still time to make room. */
export class SpaceWatch {
  readonly #log: Log;
  #tellAt: number | undefined;
  #warnAt = Infinity;

  constructor(log: Log) {
    this.#log = log;
  }

  see(space: Space): void {
    const { bytes, free_bytes = Infinity, reserve = 0 } = space;
    const grown = bytes >= (this.#tellAt ?? Infinity);
    this.#tellAt = Math.max(
      this.#tellAt ?? TOLD_FROM_BYTES,
      2 ** (Math.floor(Math.log2(Math.max(1, bytes))) + 1),
    );
    const isShort = free_bytes < Math.max(WARNED_RESERVES * reserve, bytes);
    const left = free_bytes - reserve;
    if (isShort && left < this.#warnAt) {
      this.#warnAt = left / 2;
      this.#log.warn(`${storeSizeText(space)} Records stop being written before the disk is full. ${FIX}`);
    } else if (grown) this.#log.warn(`${storeSizeText(space)} ${FIX}`);
    if (free_bytes > 2 * Math.max(WARNED_RESERVES * reserve, bytes)) this.#warnAt = Infinity;
  }
}
