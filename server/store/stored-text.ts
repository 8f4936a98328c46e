// PostgreSQL refuses NUL in text, libsql cuts text off at it, and neither keeps half a surrogate pair.
// Those characters are stored as U+0001 and four hexadecimal digits.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters are the subject here

import type { Value } from "./database.js";

const SUSPECT = /[\u0000\u0001\ud800-\udfff]/;
const UNSAFE = /[\u0000\u0001\p{Surrogate}]/gu;
const ESCAPED = /\u0001([0-9a-f]{4})/g;

export function escapeValue(value: Value): Value {
  if (typeof value !== "string" || !SUSPECT.test(value)) return value;
  return value.replace(UNSAFE, (unit) => `\u0001${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Restores the text of a row in place. */
export function restoreRow<Row>(row: Record<string, unknown>): Row {
  for (const column in row) {
    const value = row[column];
    if (typeof value === "string" && value.includes("\u0001")) {
      row[column] = value.replace(ESCAPED, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
    }
  }
  return row as Row;
}
