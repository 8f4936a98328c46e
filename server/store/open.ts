import { GymError } from "../../envs/core/errors.js";
import { openSqlite } from "./sqlite/open.js";
import type { Store, StoreSettings } from "./store.js";

/** Opens the store, and makes or upgrades its tables. */
export async function openStore({
  data,
  url,
  recordBytes,
  lockWaitMs = 5000,
}: StoreSettings): Promise<Store> {
  if (!url) return openSqlite(data, recordBytes, lockWaitMs);
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new GymError(
      "STORE_FAILED",
      "The store's address must start with postgres://. Leave it out to use SQLite in the data folder.",
    );
  }
  const { openPostgres } = await import("./postgres.js");
  return openPostgres(url, recordBytes, lockWaitMs);
}
