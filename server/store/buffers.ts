import { GymError } from "../../envs/core/errors.js";
import { type Database, insert, runsOf, slots, type Value } from "./database.js";
import type { BufferStore, BufferTask, StoredVersion } from "./store.js";

type VersionRow = Omit<StoredVersion, "sizes" | "commitKey"> & { sizes: string; commit_key: string };
type TaskRow = Omit<BufferTask, "task"> & { position: number; task: string };

export class SqlBuffers implements BufferStore {
  constructor(private readonly database: Database) {}

  list(): Promise<StoredVersion[]> {
    return this.versions(
      "(buffer, version) IN (SELECT buffer, max(version) FROM buffer_versions GROUP BY buffer) ORDER BY buffer",
    );
  }

  async version(buffer: string, version?: number): Promise<StoredVersion | undefined> {
    const [found] = await (version === undefined
      ? this.versions("buffer = ? ORDER BY version DESC LIMIT 1", [buffer])
      : this.versions("buffer = ? AND version = ?", [buffer, version]));
    return found;
  }

  history(buffer: string, version: number): Promise<StoredVersion[]> {
    return this.versions("buffer = ? AND version <= ? ORDER BY version", [buffer, version]);
  }

  publish(stored: StoredVersion, tasks: readonly BufferTask[]): Promise<boolean> {
    const { buffer, version, digest, sizes, added, commitKey } = stored;
    return this.database.write(async (session) => {
      // The primary key settles a race: the second insert waits for the first, then changes nothing.
      const row = [buffer, version, digest, JSON.stringify(sizes), added, commitKey];
      if (!(await insert(session, "buffer_versions", [row], "ON CONFLICT DO NOTHING"))) return false;
      for (const mode of new Set(tasks.map((task) => task.mode))) {
        const [last] = await session.all<{ position: number }>(
          "SELECT position FROM buffer_tasks WHERE buffer = ? AND mode = ? ORDER BY position DESC LIMIT 1",
          [buffer, mode],
        );
        const first = last ? last.position + 1 : 0;
        const rows = tasks
          .filter((task) => task.mode === mode)
          .map(({ hash, shape, task }, i) => [
            buffer,
            mode,
            first + i,
            version,
            hash,
            shape,
            JSON.stringify(task),
          ]);
        for (const run of runsOf(rows)) await insert(session, "buffer_tasks", run);
      }
      return true;
    });
  }

  branch(buffer: string, version: number, name: string): Promise<boolean> {
    return this.database.write(async (session) => {
      const source = await session.all("SELECT 1 FROM buffer_versions WHERE buffer = ? AND version = ?", [
        buffer,
        version,
      ]);
      if (source.length === 0) {
        throw new GymError("NOT_FOUND", `The buffer ${JSON.stringify(buffer)} has no version ${version}.`);
      }
      const copyVersions = (first: number, last: number) =>
        session.run(
          `INSERT INTO buffer_versions SELECT ?, version, digest, sizes, added, commit_key FROM buffer_versions
           WHERE buffer = ? AND version BETWEEN ? AND ? ON CONFLICT DO NOTHING`,
          [name, buffer, first, last],
        );
      if (!(await copyVersions(0, 0))) return false;
      await copyVersions(1, version);
      await session.run(
        `INSERT INTO buffer_tasks SELECT ?, mode, position, version, hash, shape, task FROM buffer_tasks
         WHERE buffer = ? AND version <= ?`,
        [name, buffer, version],
      );
      return true;
    });
  }

  async tasksAt(buffer: string, mode: string, positions: readonly number[]): Promise<BufferTask[]> {
    const rows = await this.tasksIn<TaskRow>(
      "SELECT position, hash, shape, task FROM buffer_tasks WHERE buffer = ? AND mode = ? AND position",
      [buffer, mode],
      positions,
    );
    const byPosition = new Map(rows.map((row) => [row.position, row]));
    return positions.map((position) => {
      const row = byPosition.get(position);
      if (row) return { mode, hash: row.hash, shape: row.shape, task: JSON.parse(row.task) };
      throw new GymError(
        "NOT_FOUND",
        `The buffer ${JSON.stringify(buffer)} has no ${mode} task ${position}.`,
      );
    });
  }

  async known(buffer: string, version: number, hashes: readonly string[]): Promise<string[]> {
    const rows = await this.tasksIn<{ hash: string }>(
      "SELECT hash FROM buffer_tasks WHERE buffer = ? AND version <= ? AND hash",
      [buffer, version],
      hashes,
    );
    const held = new Set(rows.map((row) => row.hash));
    return hashes.filter((hash) => held.has(hash));
  }

  async shapes(buffer: string, version: number): Promise<number> {
    const [row] = await this.database.read((session) =>
      session.all<{ shapes: number }>(
        "SELECT count(DISTINCT shape) AS shapes FROM buffer_tasks WHERE buffer = ? AND version <= ?",
        [buffer, version],
      ),
    );
    return row?.shapes ?? 0;
  }

  private async versions(where: string, values: Value[] = []): Promise<StoredVersion[]> {
    const rows = await this.database.read((session) =>
      session.all<VersionRow>(`SELECT * FROM buffer_versions WHERE ${where}`, values),
    );
    return rows.map(({ commit_key, ...row }) => ({
      ...row,
      sizes: JSON.parse(row.sizes),
      commitKey: commit_key,
    }));
  }

  /** `select` ends with the column that is looked up in `keys`. */
  private tasksIn<Row>(select: string, values: Value[], keys: readonly Value[]): Promise<Row[]> {
    return this.database.read(async (session) => {
      const rows: Row[] = [];
      for (const run of runsOf(keys)) {
        rows.push(...(await session.all<Row>(`${select} IN ${slots(1, run.length)}`, [...values, ...run])));
      }
      return rows;
    });
  }
}
