import { setTimeout as sleep } from "node:timers/promises";
import Libsql from "libsql";
import { GymError } from "../../../envs/core/errors.js";
import type { Database, Session, Value } from "../database.js";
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

function faultOf(error: unknown): Fault {
  return FAULTS[((error as { rawCode?: number }).rawCode ?? 0) & 0xff] ?? "unknown";
}

/** One SQLite file. Its calls block, so it belongs in a worker thread. */
export class SqliteFile implements Database {
  readonly engine = "sqlite";
  private readonly connection: Libsql.Database;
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
    try {
      this.connection = new Libsql(name);
    } catch {
      throw storeFault("denied", name, "the file cannot be opened");
    }
  }

  /** Runs settings, which SQLite does not take inside a transaction. */
  configure(pragmas: string): Promise<void> {
    return this.whenUnlocked(() => this.session.script(pragmas));
  }

  read<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.whenUnlocked(() => this.transaction("BEGIN", work));
  }

  write<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.whenUnlocked(() => this.transaction("BEGIN IMMEDIATE", work));
  }

  /** The file itself closes with the thread, when libsql lets go of its statements. */
  async close(): Promise<void> {
    await this.queue;
    this.connection.close();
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
