import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { RecordFilter } from "../../proto/calls.js";
import type { RecordSummary } from "../../proto/record.js";
import { openStore } from "../../server/store/open.js";
import { BatchWriter } from "../../server/store/records/batch.js";
import type { Store, StoreSettings } from "../../server/store/store.js";

export function record(n: number, changes: Partial<RecordSummary> = {}, padding = "") {
  const summary: RecordSummary = {
    episode_id: `episode-${n}`,
    started_at: 1_700_000_000_000 + n,
    env: "selfevo-v1",
    seed: n,
    family: "arithmetic",
    difficulty: "easy",
    role: "",
    mode: "",
    buffer: "",
    status: "terminated",
    steps: 2,
    score: 1,
    total_reward: 1,
    ...changes,
  };
  return { summary, line: JSON.stringify({ ...summary, padding }) };
}

export function records(count: number, make: (n: number) => ReturnType<typeof record> = (n) => record(n)) {
  return Array.from({ length: count }, (_, n) => make(n));
}

export function batchOf(list) {
  const writer = new BatchWriter();
  for (const { summary, line } of list) writer.add(summary, [line].flat());
  return writer.take();
}

export function version(number: number, buffer = "main", commitKey = `key-${number}`) {
  return {
    buffer,
    version: number,
    digest: `digest-${number}`,
    sizes: { deduction: number },
    added: 1,
    commitKey,
  };
}

export function task(name: string, mode = "deduction", shape = `shape-${name}`) {
  return { mode, hash: `hash-${name}`, shape, task: { program: name, input: "1" } };
}

export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), "zerogym-store-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Opens a store that is closed when the test ends. */
export async function testStore(settings: Partial<StoreSettings>) {
  const store = await openStore({ data: "", ...settings });
  onTestFinished(() => store.close());
  return store;
}

/** Follows the cursor to the last page. */
export async function listAll(store: Store, filter: RecordFilter = {}, { limit = 1000, whole = false } = {}) {
  const all = [];
  let cursor = "";
  do {
    const page = await store.records.list({ filter, limit, cursor, whole });
    all.push(...page.records);
    cursor = page.nextCursor;
  } while (cursor);
  return all;
}
