import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "libsql";
import type { ExportRow } from "../../../proto/export.js";

const PAGE_ROWS = 100;

/**
 * The row with the highest return in each group; of equals, the first. A group's rows can lie far apart,
 * so the leaders wait on disk.
 */
export async function* bestOfEachGroup(rows: AsyncIterable<ExportRow>): AsyncGenerator<{ line: string }> {
  const database = namelessDatabase();
  try {
    const offer = database.prepare(
      `INSERT INTO best VALUES (?, ?, ?) ON CONFLICT (name)
       DO UPDATE SET reward = excluded.reward, line = excluded.line WHERE excluded.reward > reward`,
    );
    for await (const { group, reward, line } of rows) if (group) offer.run(group, reward, line);
    const page = database.prepare("SELECT rowid, line FROM best WHERE rowid > ? ORDER BY rowid LIMIT ?");
    for (let last: number | undefined = 0; last !== undefined; ) {
      const leaders = page.all(last, PAGE_ROWS) as { rowid: number; line: string }[];
      yield* leaders;
      last = leaders.at(-1)?.rowid;
    }
  } finally {
    database.close();
  }
}

/** libsql keeps one with no name in memory. This one's file is removed once open, so no exit leaves it behind. */
function namelessDatabase(): Database.Database {
  const folder = mkdtempSync(join(tmpdir(), "zerogym-best-"));
  try {
    const database = new Database(join(folder, "best.db"));
    database.exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
    database.exec("CREATE TABLE best (name TEXT UNIQUE, reward REAL, line TEXT); BEGIN");
    return database;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
