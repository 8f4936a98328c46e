import { GymError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import type { Fields } from "../formats/row.js";
import { programOptions, readProgram } from "./programs.js";
import { questionOptions, readQuestion } from "./questions.js";
import { type Origin, type RowRules, type RowVersion, RULES } from "./rules.js";

const KINDS = {
  selfevo: { read: readQuestion, options: questionOptions },
  azr: { read: readProgram, options: programOptions },
};

/** The environment that plays a row. */
export type RowKind = keyof typeof KINDS;

export interface Reading {
  /** The options of an episode that plays the row. */
  readonly options: JsonObject;
  /** The row with its columns under their own names. */
  readonly fields: JsonObject;
  readonly rules: RowRules;
  readonly warning?: string;
}

export interface RowContext {
  readonly kind: RowKind;
  readonly version: RowVersion;
  readonly origin: Origin;
  /** Whether the caller grades the answers. */
  readonly external?: boolean;
}

/** Reads one row, from a file or from a caller. A row that cannot be played throws `INVALID_OPTIONS`. */
export function readRow(
  written: JsonObject,
  { kind, version, origin, external = false }: RowContext,
): Reading {
  let refusal: GymError | undefined;
  for (const rules of RULES[version][origin]) {
    try {
      const row = KINDS[kind].read(written, rules, external);
      const fields = Object.fromEntries([...row.extras, ...row.columns]);
      return { options: KINDS[kind].options(row), fields, rules, warning: row.warning ?? refusal?.message };
    } catch (error) {
      if (!(error instanceof GymError)) throw error;
      // Only tidy rules give reasons, since the others also refuse what is merely spelled another way.
      if (rules.tidy) refusal = error;
    }
  }
  throw refusal;
}

/** An environment that knows what a row's columns mean. Any other gets a caller's row as its option `task`. */
export interface ReadsRows {
  readCallerRow(row: JsonObject, external: boolean): Reading;
}

export function rowReader(kind: RowKind, version: RowVersion): ReadsRows {
  return { readCallerRow: (row, external) => readRow(row, { kind, version, origin: "caller", external }) };
}

/** Reads a file's row of programs for a buffer, which reports a fault and goes on. */
export function programRow(written: JsonObject): Fields {
  try {
    return { kind: "row", fields: readRow(written, { kind: "azr", version: "v2", origin: "file" }).fields };
  } catch (error) {
    if (error instanceof GymError) return { kind: "fault", cause: error.message };
    throw error;
  }
}
