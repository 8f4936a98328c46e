import { mkdir } from "node:fs/promises";
import { resolve } from "node:path";
import { storeFault } from "../faults.js";
import type { Part } from "../migrations.js";
import type { Store } from "../store.js";
import { StoreThread } from "./thread.js";

/** Buffers and records have a file and a thread each, so that trouble with records never holds up a commit. */
export async function openSqlite(folder: string, recordBytes: number, lockWaitMs: number): Promise<Store> {
  await mkdir(folder, { recursive: true }).catch((error: NodeJS.ErrnoException) => {
    throw storeFault(
      error.code === "ENOSPC" || error.code === "EDQUOT" ? "full" : "denied",
      `in ${folder}`,
      error,
    );
  });
  const threadFor = (part: Part) =>
    new StoreThread({ part, path: resolve(folder, `${part}.db`), recordBytes, lockWaitMs });
  const [records, buffers] = [threadFor("records"), threadFor("buffers")];
  const close = async () => void (await Promise.all([records.close(), buffers.close()]));
  try {
    await Promise.all([records.call("ready"), buffers.call("ready")]);
  } catch (error) {
    await close();
    throw error;
  }
  return {
    records: {
      append: records.method("append"),
      get: records.method("get"),
      list: records.method("list"),
      summarize: records.method("summarize"),
      listRuns: records.method("listRuns"),
      summarizeRun: records.method("summarizeRun"),
      listGroups: records.method("listGroups"),
      compareRuns: records.method("compareRuns"),
    },
    buffers: {
      list: buffers.method("list"),
      version: buffers.method("version"),
      history: buffers.method("history"),
      publish: buffers.method("publish"),
      branch: buffers.method("branch"),
      tasksAt: buffers.method("tasksAt"),
      known: buffers.method("known"),
      shapes: buffers.method("shapes"),
    },
    close,
  };
}
