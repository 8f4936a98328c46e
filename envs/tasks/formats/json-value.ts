import { createScanner, printParseErrorCode, visit } from "jsonc-parser";
import type { Json } from "../../core/json.js";
import { losesDigits } from "./row.js";

/** The line on which each item of a list starts, by the key of the outermost object that holds the list. */
type ItemLines = Map<string, number[]>;

/** Lines count from 1. */
type Fault = { readonly kind: "fault"; readonly cause: string; readonly line: number };
type Value = { readonly kind: "value"; readonly value: Json; readonly itemLines: ItemLines };

/** An object or a list that has not ended yet. `key` is the latest one read, and a list has none. */
type Open = { readonly entries: Map<string | number, Json>; key?: string };

const MAX_DEPTH = 1000;

/** Python's json module writes these; NaN is how pandas marks an empty cell. */
const PYTHON_WORDS = new Map([
  ["NaN", "null"],
  ["Infinity", '"Infinity"'],
  ["-Infinity", '"-Infinity"'],
]);

/**
 * Parses one JSON value, and stops at the first fault, so that nothing broken is mended. Unlike `JSON.parse` it
 * takes trailing commas and NaN, keeps a long number as a string, and refuses a key given twice.
 */
export function parseValue(written: string): Value | Fault {
  const text = withoutPythonWords(written).trimEnd();
  const root: Open = { entries: new Map() };
  const open: Open[] = [];
  const itemLines: ItemLines = new Map();
  let fault: Fault | undefined;

  const top = (): Open => open.at(-1) ?? root;
  function stop(cause: string, line: number): never {
    fault = { kind: "fault", cause, line: line + 1 };
    throw fault;
  }
  function noteItem(line: number): void {
    const key = open[0]?.key;
    if (key === undefined || open.length !== 2 || top().key !== undefined) return;
    if (!itemLines.has(key)) itemLines.set(key, []);
    itemLines.get(key)?.push(line + 1);
  }
  function enter(_offset: number, _length: number, line: number): void {
    if (open.length >= MAX_DEPTH) stop(`the row is nested more than ${MAX_DEPTH} deep`, line);
    noteItem(line);
    open.push({ entries: new Map() });
  }
  function add(value: Json): void {
    top().entries.set(top().key ?? top().entries.size, value);
  }

  try {
    visit(
      text,
      {
        onObjectBegin: enter,
        onArrayBegin: enter,
        onObjectEnd: () => add(Object.fromEntries(open.pop()?.entries ?? [])),
        onArrayEnd: () => add([...(open.pop()?.entries.values() ?? [])]),
        onObjectProperty(key, _offset, _length, line) {
          if (top().entries.has(key)) stop(`the row has ${JSON.stringify(key)} twice`, line);
          top().key = key;
        },
        onLiteralValue(value, offset, length, line) {
          noteItem(line);
          const token = text.slice(offset, offset + length);
          // The library builds a string from many slices of the file, which hold far more memory than a copy.
          add(typeof value === "number" && losesDigits(token) ? token : JSON.parse(token));
        },
        onError(code, offset, length, line) {
          const problem = printParseErrorCode(code)
            .replace(/\B[A-Z]/g, " $&")
            .toLowerCase();
          const token = text.slice(offset, offset + Math.min(length, 30)).replace(/\p{Cc}/gu, " ");
          stop(`not valid JSON (${problem} at ${token || "the end"})`, line);
        },
      },
      { allowTrailingComma: true, disallowComments: true },
    );
  } catch (error) {
    if (!fault) throw error;
    return fault;
  }
  return { kind: "value", value: root.entries.get(0) ?? null, itemLines };
}

function withoutPythonWords(text: string): string {
  if (!/NaN|Infinity/.test(text)) return text;
  const scanner = createScanner(text, true);
  const pieces: string[] = [];
  let copied = 0;
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const [offset, end] = [scanner.getTokenOffset(), scanner.getPosition()];
    const start = text[offset - 1] === "-" ? offset - 1 : offset;
    const standard = PYTHON_WORDS.get(text.slice(start, end));
    if (standard === undefined) continue;
    pieces.push(text.slice(copied, start), standard);
    copied = end;
  }
  return pieces.join("") + text.slice(copied);
}

/** Every key's closing quote and colon match this. So does some text, which costs only time. */
const KEY_END = /"(?<![^\\]\\")\s*:/g;
/** Every number that floating point may round matches this. */
const LONG_NUMBER = /[:,[]\s*-?(?:[\d.]{16}|[\d.]+[eE])/;

/** The value of a text that `JSON.parse` reads just as `parseValue` does, and faster. */
export function plainValue(text: string): Json | undefined {
  try {
    const value: Json = JSON.parse(text);
    return !LONG_NUMBER.test(text) && keyCount(value) === text.match(KEY_END)?.length ? value : undefined;
  } catch {
    return undefined;
  }
}

function keyCount(value: Json | undefined, depth = 0): number {
  if (typeof value !== "object" || value === null) return 0;
  if (depth >= MAX_DEPTH) return Number.NaN;
  const items = Object.values(value);
  const own = Array.isArray(value) ? 0 : items.length;
  return items.reduce((count: number, item) => count + keyCount(item, depth + 1), own);
}
