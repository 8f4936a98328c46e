// Gives Parquet's values as JSON would hold them, with every digit.
import { isUtf8 } from "node:buffer";
import type { SchemaElement } from "hyparquet";
import { DEFAULT_PARSERS } from "hyparquet/src/convert.js";
import type { Json } from "../../../core/json.js";
import { losesDigits } from "../row.js";

export const PARSERS = { ...DEFAULT_PARSERS, jsonFromBytes: DEFAULT_PARSERS.stringFromBytes };

/** Hides from the library that a column is decimal, since it would round it to floating point. */
export function undecorated(element: SchemaElement): SchemaElement {
  if (element.converted_type !== "DECIMAL") return element;
  return { ...element, converted_type: undefined, logical_type: undefined };
}

export function cellOf(value: unknown, { type, converted_type, scale = 0 }: SchemaElement): Json {
  if (value === null || value === undefined) return null;
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (converted_type === "DECIMAL") return exact(decimalText(value as number | bigint | Uint8Array, scale));
  if (typeof value === "bigint") return exact(String(value));
  if (typeof value === "number") {
    if (!Number.isFinite(value)) return Number.isNaN(value) ? null : String(value);
    return type === "FLOAT" ? shortest(value) : value;
  }
  if (value instanceof Uint8Array) {
    // Older writers do not mark their text as text.
    return isUtf8(value) ? new TextDecoder().decode(value) : `<${value.length} bytes>`;
  }
  return JSON.parse(JSON.stringify(value));
}

function exact(digits: string): number | string {
  return losesDigits(digits) ? digits : Number(digits);
}

function decimalText(value: number | bigint | Uint8Array, scale: number): string {
  const whole =
    value instanceof Uint8Array
      ? BigInt.asIntN(8 * value.length, BigInt(`0x0${Buffer.from(value).toString("hex")}`))
      : BigInt(value);
  const digits = String(whole < 0 ? -whole : whole).padStart(scale + 1, "0");
  const point = digits.length - scale;
  return `${whole < 0 ? "-" : ""}${digits.slice(0, point)}${scale > 0 ? "." : ""}${digits.slice(point)}`;
}

/** The 32-bit float that was saved for 0.1 is 0.10000000149 in 64 bits. */
function shortest(value: number): number {
  const spellings = [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
  return spellings.find((each) => Math.fround(each) === value) ?? value;
}
