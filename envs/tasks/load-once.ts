import { createHash, hash } from "node:crypto";
import { once } from "node:events";
import { type BigIntStats, createReadStream, readdirSync, readFileSync } from "node:fs";
import { open, stat } from "node:fs/promises";
import { createServer } from "node:net";
import { dirname, join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Json } from "../core/json.js";
import { packagePath } from "../core/package-root.js";
import type { KeptSets, LoadedRows } from "./kept-sets.js";

/** Smaller files hold few rows, however they are packed. */
const LEAST_FILE_BYTES = 2 ** 16;
/** How long after one change to a file the next may get the same time: on most file systems, and on the coarsest. */
const TICK_MS = 20;
const COARSE_TICK_MS = 2000;
const POLL_MS = 100;
/** Another process that loads slower than this, in bytes of the files, has been stopped, and is not waited for. */
const LEAST_BYTES_PER_MS = 500;
const LEAST_PATIENCE_MS = 30_000;

export interface Load {
  readonly paths: readonly string[];
  /** Every option that changes how the files are read. */
  readonly options: Json;
  read(): Promise<LoadedRows>;
  /** Told while no row is read. */
  waiting(): void;
}

/**
 * Reads files unless this machine has kept their rows. Those are kept by a digest of the files, the options and our
 * own code. A second name, made of the files' identities and times of change, saves working that digest out again.
 */
export async function loadOnce(kept: KeptSets, { paths, options, read, waiting }: Load): Promise<LoadedRows> {
  const files = await look(paths);
  const bytes = files?.reduce((sum, { size }) => sum + Number(size), 0) ?? 0;
  if (!files || bytes < LEAST_FILE_BYTES) return read();
  // A file's name gives its format, and the place of each row.
  const names = paths.map((path) => relative(dirname(paths[0] as string), path));
  const keyOf = (contents: string[]): string =>
    hash("sha256", JSON.stringify([ownCode(), options, names, contents]));
  const alias = keyOf(files.map(identity));
  const known = await kept.find(alias);
  if (known) return known;

  await Promise.all(files.map(outwaitTick));
  const release = await takeTurn(
    `${kept.folder} ${alias}`,
    LEAST_PATIENCE_MS + bytes / LEAST_BYTES_PER_MS,
    waiting,
  );
  try {
    const meanwhile = await kept.find(alias);
    if (meanwhile) return meanwhile;
    const contents: string[] = [];
    for (const path of paths) contents.push(await digestOf(path, waiting));
    const key = keyOf(contents);
    const found = await kept.find(key);
    const loaded = found ?? (await read());
    if (keyOf((await look(paths))?.map(identity) ?? []) !== alias) return loaded;
    const copy = found ?? (await kept.keep(key, loaded));
    if (!copy) return loaded;
    if (!found) loaded.store.close();
    await kept.alias(alias, key);
    return copy;
  } finally {
    release();
  }
}

/** Undefined unless all are regular files. NFS gives a file's present times only when it is opened. */
async function look(paths: readonly string[]): Promise<BigIntStats[] | undefined> {
  const files: BigIntStats[] = [];
  try {
    for (const path of paths) {
      if (!(await stat(path)).isFile()) return undefined;
      const file = await open(path);
      files.push(await file.stat({ bigint: true }).finally(() => file.close()));
    }
    return files;
  } catch {
    return undefined;
  }
}

/** No program can set `ctime`, so it also shows an edit that keeps the size and the time of modification. */
function identity({ dev, ino, size, mtimeNs, ctimeNs }: BigIntStats): string {
  return [dev, ino, size, mtimeNs, ctimeNs].join();
}

function outwaitTick({ ctimeNs, ctimeMs }: BigIntStats): Promise<void> {
  const mayBeCoarse = ctimeNs % 1_000_000_000n === 0n && Date.now() - Number(ctimeMs) < 60_000;
  return sleep(mayBeCoarse ? COARSE_TICK_MS : TICK_MS);
}

async function digestOf(path: string, waiting: () => void): Promise<string> {
  const digest = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) {
    digest.update(chunk);
    waiting();
  }
  return digest.digest("hex");
}

/** Lets one process at a time load a set. The lock is a socket's name, which the kernel frees when its holder dies. */
async function takeTurn(name: string, patienceMs: number, waiting: () => void): Promise<() => void> {
  // At full length, since releases of Node differ in how they pad a shorter one.
  const path = `\0zerogym-${hash("sha512", name)}`.slice(0, 108);
  for (const end = performance.now() + patienceMs; performance.now() < end; await sleep(POLL_MS)) {
    const lock = createServer((socket) => socket.destroy()).listen({ path, exclusive: true });
    const error = await once(lock, "listening").then(
      () => undefined,
      (caught: NodeJS.ErrnoException) => caught,
    );
    if (!error) return () => lock.close();
    if (error.code !== "EADDRINUSE") break;
    waiting();
  }
  return () => {};
}

let codeDigest: string | undefined;

/** Of all of `envs/`, since reading a row reaches the graders and their schemas, and of what that runs on. */
function ownCode(): string {
  if (codeDigest) return codeDigest;
  const folder = fileURLToPath(new URL("..", import.meta.url));
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const digest = createHash("sha256")
    .update(process.version)
    .update(readFileSync(packagePath("package.json")));
  for (const name of names.filter((each) => /\.(js|ts|json)$/.test(each)).sort()) {
    digest.update(readFileSync(join(folder, name)));
  }
  codeDigest = digest.digest("hex");
  return codeDigest;
}
