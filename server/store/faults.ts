import { GymError, messageOf } from "../../envs/core/errors.js";

/** What can go wrong with a database: whether a retry can help, what happened, and the fix. */
const FAULTS = {
  locked: [true, "is locked by another program", "Try again, or close the program that holds it."],
  full: [true, "has no room left", "Free some space on its disk, as `zerogym runs delete` does."],
  unreachable: [true, "cannot be reached", "Check that it is running and that the address is right."],
  disk: [true, "could not be read or written", "Check its disk for faults, a quota or a lack of space."],
  damaged: [false, "is damaged", "Restore it from a backup, or move it away to start with an empty one."],
  denied: [false, "cannot be used", "Check that it exists and that this user may read and write it."],
  newer: [false, "was written by a newer release of zerogym", "Upgrade zerogym, or use another store."],
  unknown: [false, "failed", "Nothing was changed."],
} as const;

export type Fault = keyof typeof FAULTS;

export function storeFault(fault: Fault, database: string, cause: unknown): GymError {
  const [retryable, happened, fix] = FAULTS[fault];
  const message = `The database ${database} ${happened} (${messageOf(cause)}). ${fix}`;
  return new GymError(retryable ? "UNAVAILABLE" : "STORE_FAILED", message, { details: { fault } });
}

export function storeClosed(): GymError {
  return new GymError("UNAVAILABLE", "The store is closed, because the server is stopping.");
}
