import { digest } from "../core/digest.js";
import type { JsonObject } from "../core/json.js";
import { type Reading, type RowKind, readRow } from "./layouts/reader.js";
import type { RowVersion } from "./layouts/rules.js";

/** The rows of a user's file. It is loaded once, and each version reads a row by its own rules. */
export class TaskSet {
  readonly name: string;
  readonly kind: RowKind;
  /** Of `rows`, so that it is the same however the file was saved. */
  readonly digest: string;
  /**
   * As v1 reads them. `selfevo` rows have `question`, and `expected` or `grader`. `azr` rows have `program`, and
   * `input` or `inputs`. Other columns stay as they are.
   */
  readonly rows: readonly JsonObject[];
  readonly #written: readonly JsonObject[];

  constructor(name: string, kind: RowKind, rows: readonly JsonObject[], written: readonly JsonObject[]) {
    this.name = name;
    this.kind = kind;
    this.digest = digest(rows);
    this.rows = rows;
    this.#written = written;
  }

  /** Undefined past the end. */
  read(index: number, version: RowVersion): Reading | undefined {
    const written = this.#written[index];
    return written && readRow(written, { kind: this.kind, version, origin: "file" });
  }
}

export type TaskSets = ReadonlyMap<string, TaskSet>;
