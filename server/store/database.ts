import type { StoreSize } from "../../proto/store.js";

/** `free_bytes` includes the pages within the store that can be used again. */
export type Space = StoreSize & {
  /** Records leave this much of the disk to checkpoints, buffers and the figures of runs. */
  readonly reserve?: number;
};

export type Value = string | number | Uint8Array;

/** Runs the SQL that SQLite and PostgreSQL have in common, with `?` for each value. */
export interface Session {
  all<Row>(sql: string, values?: readonly Value[]): Promise<Row[]>;
  /** Returns how many rows changed. */
  run(sql: string, values?: readonly Value[]): Promise<number>;
  /** Runs statements that take no values. */
  script(sql: string): Promise<void>;
  /** Waits until no other transaction that asked for this turn is running. */
  takeTurn(turn: "migrate" | "append"): Promise<void>;
  hasTable(name: string): Promise<boolean>;
}

/** `work` runs in one transaction, and may run again after a rollback. Faults are `GymError`s. */
export interface Database {
  readonly engine: "sqlite" | "postgres";
  /** What messages call it. It holds no password. */
  readonly name: string;
  read<T>(work: (session: Session) => Promise<T>): Promise<T>;
  write<T>(work: (session: Session) => Promise<T>): Promise<T>;
  space(): Promise<Space>;
  /** Gives the room of deleted records back to the disk, as far as it can. */
  reclaim(): Promise<void>;
  close(): Promise<void>;
}

const MOST_ROWS = 128;

/** Splits a list into runs whose lengths are powers of two, so that few statements need preparing. */
export function* runsOf<T>(items: readonly T[]): Generator<T[]> {
  for (let start = 0, size = MOST_ROWS; start < items.length; start += size) {
    while (size > items.length - start) size /= 2;
    yield items.slice(start, start + size);
  }
}

/** `(?, ?), (?, ?)` for two rows of two. */
export function slots(rows: number, columns: number): string {
  return Array(rows)
    .fill(`(${Array(columns).fill("?").join(", ")})`)
    .join(", ");
}

/** Inserts one run of rows, and returns how many changed. */
export function insert(session: Session, into: string, rows: readonly Value[][], onConflict = "") {
  const values = ([] as Value[]).concat(...rows);
  return session.run(
    `INSERT INTO ${into} VALUES ${slots(rows.length, values.length / rows.length)} ${onConflict}`,
    values,
  );
}
