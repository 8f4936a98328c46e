import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "libsql";
import { digest } from "../../../envs/core/digest.js";
import type { EpisodeRecord } from "../../../proto/record.js";
import { groupOf } from "../../typescript/regrade.js";

const PAGE_ROWS = 100;

/**
 * The record with the highest return in each group; of equals, the first. A group's records can lie far apart,
 * so the leaders wait in a database on disk. It needs a name, since libsql keeps a nameless one in memory.
 */
export async function* bestOfEachGroup(records: AsyncIterable<EpisodeRecord>): AsyncGenerator<EpisodeRecord> {
  const folder = mkdtempSync(join(tmpdir(), "zerogym-best-"));
  const database = new Database(join(folder, "best.db"));
  try {
    database.exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
    database.exec("CREATE TABLE best (name TEXT UNIQUE, reward REAL, record TEXT); BEGIN");
    const offer = database.prepare(
      `INSERT INTO best VALUES (?, ?, ?) ON CONFLICT (name)
       DO UPDATE SET reward = excluded.reward, record = excluded.record WHERE excluded.reward > reward`,
    );
    for await (const record of records) {
      if (record.steps.length > 0) offer.run(digest(groupOf(record)), record.return, JSON.stringify(record));
    }
    const page = database.prepare("SELECT rowid, record FROM best WHERE rowid > ? ORDER BY rowid LIMIT ?");
    for (let last = 0, more = true; more; ) {
      const rows = page.all(last, PAGE_ROWS) as { rowid: number; record: string }[];
      for (const row of rows) {
        last = row.rowid;
        yield JSON.parse(row.record);
      }
      more = rows.length === PAGE_ROWS;
    }
  } finally {
    database.close();
    rmSync(folder, { recursive: true });
  }
}
