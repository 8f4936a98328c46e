import { GymError } from "../../envs/core/errors.js";
import { openFolder } from "./sqlite/folder.js";
import { openSqlite } from "./sqlite/open.js";
import type { Store, StoreSettings } from "./store.js";

/** Opens the store, and makes or upgrades its tables. */
export async function openStore(settings: StoreSettings): Promise<Store> {
  const { url, lockWaitMs = 5000 } = settings;
  const recordBytes = settings.recordBytes || Infinity;
  if (!url) return openSqlite(await openFolder(settings), recordBytes, lockWaitMs);
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new GymError(
      "STORE_FAILED",
      "The store's address must start with postgres://. Leave it out to use SQLite in the data folder.",
    );
  }
  const { openPostgres } = await import("./postgres.js");
  return openPostgres(url, recordBytes, lockWaitMs);
}
