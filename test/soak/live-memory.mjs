// Preloaded into the soak's server. On SIGUSR2 it collects all garbage, and writes how many bytes are left.

import { renameSync, writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");
const report = process.env.LIVE_MEMORY_FILE;

process.on("SIGUSR2", () => {
  // The second collection finishes freeing the buffers that the first one found.
  collect();
  collect();
  const { heapUsed, external } = process.memoryUsage();
  writeFileSync(`${report}.part`, String(heapUsed + external));
  renameSync(`${report}.part`, report);
});
