import { resolve } from "node:path";
import type { Part } from "../migrations.js";
import type { Store } from "../store.js";
import type { Folder } from "./folder.js";
import { StoreThread } from "./thread.js";

/** Buffers and records have a file and a thread each, so that trouble with records never holds up a commit. */
export async function openSqlite(folder: Folder, recordBytes: number, lockWaitMs: number): Promise<Store> {
  const { onNetwork } = folder;
  const threadFor = (part: Part) =>
    new StoreThread({ part, path: resolve(folder.path, `${part}.db`), onNetwork, recordBytes, lockWaitMs });
  const [records, buffers] = [threadFor("records"), threadFor("buffers")];
  const close = async () => {
    await Promise.all([records.close(), buffers.close()]);
    folder.release();
  };
  try {
    await Promise.all([records.call("ready"), buffers.call("ready")]);
  } catch (error) {
    await close();
    throw error;
  }
  return {
    records: {
      append: records.method("append"),
      appendLost: records.method("appendLost"),
      checkWritable: records.method("checkWritable"),
      dropped: records.method("dropped"),
      space: records.method("space"),
      deleteRun: records.method("deleteRun"),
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
