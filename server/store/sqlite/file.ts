import { statfsSync, statSync } from "node:fs";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import Libsql from "libsql";
import { GymError } from "../../../envs/core/errors.js";
import type { Database, Session, Space, Value } from "../database.js";
import { type Fault, storeFault } from "../faults.js";
import { escapeValue, restoreRow } from "../stored-text.js";

/** By SQLite's primary result code. */
const FAULTS: Record<number, Fault> = {
  3: "denied",
  5: "locked",
  6: "locked",
  8: "denied",
  10: "disk",
  11: "damaged",
  13: "full",
  14: "denied",
  15: "locked",
  26: "damaged",
};

const MOST_RESERVE = 2 ** 30;
/** Pages that one transaction gives back. The log must have room for them on a disk that may be nearly full. */
const RECLAIMED_PAGES = 64;

type Pages = Record<"page_size" | "page_count" | "freelist_count" | "auto_vacuum", number>;

function faultOf(error: unknown): Fault {
  return FAULTS[((error as { rawCode?: number }).rawCode ?? 0) & 0xff] ?? "unknown";
}

function connect(name: string): Libsql.Database {
  try {
    return new Libsql(name);
  } catch {
    throw storeFault("denied", name, "the file cannot be opened");
  }
}

/** One SQLite file. Its calls block, so it belongs in a worker thread. */
export class SqliteFile implements Database {
  readonly engine = "sqlite";
  private connection: Libsql.Database;
  // libsql frees a statement only when it is garbage collected, so each is prepared once.
  private readonly statements = new Map<string, Libsql.Statement>();
  private queue: Promise<unknown> = Promise.resolve();

  private readonly session: Session = {
    all: async <Row>(sql: string, values: readonly Value[] = []) =>
      (this.prepare(sql).all(values.map(escapeValue)) as Record<string, unknown>[]).map(restoreRow<Row>),
    run: async (sql, values = []) => this.prepare(sql).run(values.map(escapeValue)).changes,
    script: async (sql) => void this.connection.exec(sql),
    // SQLite has one writer at a time.
    takeTurn: async () => {},
    hasTable: async (name) =>
      (await this.session.all("SELECT 1 FROM sqlite_schema WHERE name = ?", [name])).length > 0,
  };

  constructor(
    readonly name: string,
    private readonly lockWaitMs: number,
  ) {
    this.connection = connect(name);
  }

  /**
   * Runs the first settings. A file leaves its write-ahead log only when one connection has it open, so each
   * attempt that fails lets go of it.
   */
  setUp(pragmas: string): Promise<void> {
    return this.whenUnlocked(async () => {
      try {
        this.connection.exec(pragmas);
      } catch (error) {
        this.connection.close();
        this.connection = connect(this.name);
        throw error;
      }
    });
  }

  /** Runs settings, which SQLite does not take inside a transaction. */
  private configure(pragmas: string): Promise<void> {
    return this.whenUnlocked(() => this.session.script(pragmas));
  }

  read<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.whenUnlocked(() => this.transaction("BEGIN", work));
  }

  write<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.whenUnlocked(() => this.transaction("BEGIN IMMEDIATE", work));
  }

  async space(): Promise<Space> {
    const { page_size, page_count, freelist_count } = await this.pages();
    const [file = 0, log = 0] = ["", "-wal"].map(
      (ending) => statSync(this.name + ending, { throwIfNoEntry: false })?.size,
    );
    const { bavail, blocks, bsize } = statfsSync(this.name);
    // Some FUSE file systems give no size.
    if (blocks === 0) return { bytes: file + log };
    // Pages that are only in the log have yet to take their room in the file.
    const free = bavail * bsize + file - (page_count - freelist_count) * page_size;
    const reserve = Math.min(MOST_RESERVE, (blocks * bsize) / 10);
    return { bytes: file + log, free_bytes: Math.max(0, free), reserve };
  }

  async reclaim(): Promise<void> {
    const { auto_vacuum, page_size, page_count, freelist_count } = await this.pages();
    if (auto_vacuum === 0) {
      // A file from an earlier release shrinks only by being copied, to a temporary file and back through the log.
      const { bavail, bsize } = statfsSync(this.name);
      if (bavail * bsize < 3 * (page_count - freelist_count) * page_size) return;
      await this.configure("PRAGMA temp_store = FILE; PRAGMA auto_vacuum = INCREMENTAL; VACUUM");
    }
    for (let left = auto_vacuum ? freelist_count : 0; left > 0; left -= RECLAIMED_PAGES) {
      await this.write((session) => session.all(`PRAGMA incremental_vacuum(${RECLAIMED_PAGES})`));
      // Lets other calls in.
      await setImmediate();
    }
    await this.configure("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  /** The file itself closes with the thread, when libsql lets go of its statements. */
  async close(): Promise<void> {
    await this.queue;
    this.connection.close();
  }

  private async pages(): Promise<Pages> {
    const [pages] = await this.read((session) =>
      session.all<Pages>(
        "SELECT * FROM pragma_page_size, pragma_page_count, pragma_freelist_count, pragma_auto_vacuum",
      ),
    );
    return pages as Pages;
  }

  private prepare(sql: string): Libsql.Statement {
    const statement = this.statements.get(sql) ?? this.connection.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  private async transaction<T>(begin: string, work: (session: Session) => Promise<T>): Promise<T> {
    this.connection.exec(begin);
    try {
      const result = await work(this.session);
      this.connection.exec("COMMIT");
      return result;
    } catch (error) {
      // After some faults, a full disk among them, SQLite has rolled back already.
      if (this.connection.inTransaction) this.connection.exec("ROLLBACK");
      throw error;
    }
  }

  /** Waits for a lock between attempts, not inside SQLite, so that reads go on while a write waits. */
  private async whenUnlocked<T>(attempt: () => Promise<T>): Promise<T> {
    const deadline = performance.now() + this.lockWaitMs;
    for (let pause = 1; ; pause = Math.min(pause * 2, 20)) {
      const result = this.queue.then(attempt);
      this.queue = result.catch(() => {});
      try {
        return await result;
      } catch (error) {
        if (error instanceof GymError) throw error;
        const fault = faultOf(error);
        if (fault !== "locked" || performance.now() >= deadline) throw storeFault(fault, this.name, error);
      }
      await sleep(pause * (0.5 + Math.random()));
    }
  }
}
