// Keeps a folder to one machine at a time. Each process keeps a file of its own fresh there, and looks for those of
// other machines only after it has written it, so of two that start together at least one sees the other.

import { randomBytes } from "node:crypto";
import {
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";

const RENEW_MS = 10_000;
/** A file that was not renewed for this long belongs to a process that was killed. */
const STALE_MS = 120_000;

export type Claim = { kind: "ours"; release(): void } | { kind: "taken"; host: string };

export function claim(folder: string): Claim {
  // Containers that share a kernel share its locks, whatever their host names.
  const machine = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  const claims = join(folder, "in-use");
  const own = join(claims, `${machine}.${randomBytes(6).toString("hex")}.${hostname()}`);
  mkdirSync(claims, { recursive: true });
  writeFileSync(own, "\n");
  const timer = setInterval(() => writeFile(own, "\n").catch(() => {}), RENEW_MS).unref();
  function release(): void {
    clearInterval(timer);
    process.off("exit", release);
    rmSync(own, { force: true });
  }
  process.on("exit", release);
  // Both times come from the file server's clock.
  const now = changedAt(own);
  for (const name of readdirSync(claims)) {
    const [owner, , ...host] = name.split(".");
    if (now - changedAt(join(claims, name)) > STALE_MS) rmSync(join(claims, name), { force: true });
    else if (owner && owner !== machine) {
      release();
      return { kind: "taken", host: host.join(".") };
    }
  }
  return { kind: "ours", release };
}

/** Opening a file makes a network file system ask its server. One that has just gone is as old as can be. */
function changedAt(path: string): number {
  try {
    const file = openSync(path, "r");
    const { mtimeMs } = fstatSync(file);
    closeSync(file);
    return mtimeMs;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return 0;
    throw error;
  }
}
