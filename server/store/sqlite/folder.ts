// SQLite is safe only while every process sees the others' locks, and its write-ahead log only on one machine.

import { existsSync } from "node:fs";
import { mkdir, readFile, realpath, writeFile } from "node:fs/promises";
import { homedir, hostname } from "node:os";
import { join } from "node:path";
import { GymError } from "../../../envs/core/errors.js";
import { storeFault } from "../faults.js";
import { claim } from "./claim.js";

/** `shared` has locks that every machine sees, `machine` may have locks that only this one does. */
type Locks = "local" | "shared" | "machine" | "none";
type Mount = { readonly type: string; readonly options: readonly string[] };

export interface FolderSettings {
  /** The folder of the SQLite store. The user's data directory by default. */
  readonly data?: string;
  /** What that folder is mounted on, in place of what the system says. */
  readonly mount?: Mount;
  readonly warn?: (message: string) => void;
}

export interface Folder {
  readonly path: string;
  /** Whether another machine may open its files. */
  readonly onNetwork: boolean;
  release(): void;
}

const WITH_SHARED_LOCKS = /^(nfs4?|lustre|gpfs|ceph|cifs|smb3|gfs2|ocfs2|panfs|wekafs)$/;
const WITH_UNKNOWN_LOCKS = /^(fuse(\..*)?|beegfs|fhgfs|9p|virtiofs|afs|pvfs2|dvs|vboxsf)$/;
const LOCKS_KEPT_LOCAL = /^(nolock|local_lock=(all|posix)|localflock|localflocks|nobrl)$/;
/** Tells the machine that exports the folder, and sees a local disk, that others use it. */
const MARK = "on-network";
const FIX =
  "Give --data (data= in Python, or ZEROGYM_DATA) a folder on this machine's own disk, or share records by --store postgres://...";

export function defaultDataFolder(): string {
  return join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "zerogym");
}

/** Makes the data folder, and takes it for this machine where its locks cannot keep machines apart. */
export async function openFolder({ data, mount, warn }: FolderSettings): Promise<Folder> {
  const path = data ?? defaultDataFolder();
  try {
    await mkdir(path, { recursive: true });
    const on = mount ?? mountOf(await realpath(path), await mountTable());
    const locks = locksOf(on);
    const subject = `The data folder ${path} is on ${on.type}`;
    if (locks === "none")
      throw new GymError("STORE_FAILED", `${subject}, mounted with no file locks. ${FIX}`);
    const marked = existsSync(join(path, MARK));
    if (locks !== "local" && !marked) await writeFile(join(path, MARK), "");
    if (locks !== "machine") return { path, onNetwork: marked || locks === "shared", release() {} };
    const held = claim(path);
    if (held.kind === "ours") return { path, onNetwork: true, release: held.release };
    const cause = `${subject}, whose locks may not reach other machines, and ${held.host} is using it.`;
    if (data !== undefined) throw new GymError("STORE_FAILED", `${cause} ${FIX}`);
    const own = join(path, "machines", hostname());
    warn?.(`${cause} This machine's records and buffers are in ${own}. ${FIX}`);
    return await openFolder({ data: own, mount: on });
  } catch (error) {
    if (error instanceof GymError) throw error;
    const { code } = error as NodeJS.ErrnoException;
    throw storeFault(code === "ENOSPC" || code === "EDQUOT" ? "full" : "denied", `in ${path}`, error);
  }
}

/** Only Linux has one. */
function mountTable(): Promise<string> {
  return readFile("/proc/self/mounts", "utf8").catch(() => "");
}

/** The mount that holds `path`: the nearest above it. Of two at one place, the later hides the earlier. */
export function mountOf(path: string, table: string): Mount {
  const mounts = table.split("\n").map((line) => line.split(" "));
  const above = mounts.filter(([, point]) => {
    const folder = point?.replace(/\\([0-7]{3})/g, (_, code) =>
      String.fromCharCode(Number.parseInt(code, 8)),
    );
    return folder !== undefined && `${path}/`.startsWith(folder.replace(/\/?$/, "/"));
  });
  const [, , type = "", options = ""] =
    above.toSorted(([, a = ""], [, b = ""]) => a.length - b.length).at(-1) ?? [];
  return { type, options: options.split(",") };
}

function locksOf({ type, options }: Mount): Locks {
  if (WITH_UNKNOWN_LOCKS.test(type)) return "machine";
  if (!WITH_SHARED_LOCKS.test(type)) return "local";
  if (options.some((option) => LOCKS_KEPT_LOCAL.test(option))) return "machine";
  return type === "lustre" && !options.includes("flock") ? "none" : "shared";
}
