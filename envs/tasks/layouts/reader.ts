import { GymError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import type { Fields } from "../formats/row.js";
import type { Standing } from "../splits.js";
import { programOptions, readProgram } from "./programs.js";
import type { Paths } from "./published.js";
import { questionOptions, readQuestion } from "./questions.js";
import { type Asked, type Origin, type RowRules, type RowVersion, RULES, STANDARD } from "./rules.js";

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
  /** Absent for a row that is not a question. */
  readonly standing?: () => Standing;
}

export interface RowContext extends Asked {
  readonly kind: RowKind;
  readonly version: RowVersion;
  readonly origin: Origin;
}

/** Reads one row, from a file or from a caller. A row that cannot be played throws `INVALID_OPTIONS`. */
export function readRow(written: JsonObject, context: RowContext): Reading {
  const { kind, version, origin, columns = {} } = context;
  let refusal: GymError | undefined;
  for (const rules of RULES[Object.keys(columns).length > 0 ? "v2" : version][origin]) {
    try {
      const row = KINDS[kind].read(written, rules, context);
      const fields = Object.fromEntries([...row.extras, ...row.columns]);
      // That the released rules do not know a published layout is no doubt about the row.
      const warning = row.warning ?? (rules.layouts ? undefined : refusal?.message);
      return { options: KINDS[kind].options(row), fields, rules, warning, standing: row.standing };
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
  readonly rowVersion: RowVersion;
  readCallerRow(row: JsonObject, external: boolean, columns?: Paths): Reading;
}

export function rowReader(kind: RowKind, version: RowVersion): ReadsRows {
  return {
    rowVersion: version,
    readCallerRow(row, external, columns) {
      const context = { kind, origin: "caller", external, columns } as const;
      const reading = readRow(row, { ...context, version });
      if (reading.rules === STANDARD || !reading.standing) return reading;
      // A row is in the same split in every version.
      const latest = tryRow(row, { ...context, version: "v2" });
      return latest instanceof GymError ? reading : { ...reading, standing: latest.standing };
    },
  };
}

/** `readRow`, with a refusal as its result. */
export function tryRow(written: JsonObject, context: RowContext): Reading | GymError {
  try {
    return readRow(written, context);
  } catch (error) {
    if (error instanceof GymError) return error;
    throw error;
  }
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
