import { isJsonObject, type Json } from "../../core/json.js";
import { parseValue, plainValue, type Value } from "./json-value.js";
import { listKey } from "./list-key.js";
import { lineFinder, type Row, rowOf } from "./row.js";

/** No JSON string holds a line break, so a line that starts this way is never inside one. */
const COMMENT_LINE = /(^|\n)[ \t]*(?:\/\/|#)[^\n]*/g;

/** Reads one JSON document or JSON Lines, whichever the text is: people save both under either name. */
export function readJson(raw: string, format: "json" | "jsonl"): Row[] {
  const text = raw.replace(COMMENT_LINE, "$1");
  const first = /\S[^\n]*/.exec(text);
  if (!first) return [];
  const goesOn = /\S/.test(text.slice(first.index + first[0].length));
  if (goesOn && plainValue(first[0]) !== undefined) return lineRows(text);

  const whole = parseValue(text);
  if (whole.kind === "value") return documentRows(whole, lineFinder(text)(first.index), format === "jsonl");
  // A document opens a bracket that a later line closes; in JSON Lines each line stands alone.
  if (!/[[{]$|^\[.*[^\]]$/s.test(first[0].trimEnd())) return lineRows(text);
  if (first[0].startsWith("{") && /^\}\s*\{/m.test(text)) return indentedRows(text);
  return [whole];
}

/** Reads one line of JSON Lines, which needs no other. A blank line or a comment has no row. */
export function readJsonLine(text: string, line: number): Row | undefined {
  const trimmed = text.trim();
  if (!trimmed || trimmed.startsWith("#") || trimmed.startsWith("//")) return undefined;
  const plain = plainValue(trimmed);
  if (plain !== undefined) return rowOf(line, plain);
  const parsed = parseValue(trimmed.replace(/,$/, ""));
  return parsed.kind === "value" ? rowOf(line, parsed.value) : { ...parsed, line };
}

function lineRows(text: string): Row[] {
  return text.split("\n").flatMap((line, index) => readJsonLine(line, index + 1) ?? []);
}

/** Objects one after another, each over several lines, as `jq` prints them. */
function indentedRows(text: string): Row[] {
  const lineAt = lineFinder(text);
  let offset = 0;
  return text.split(/(?<=\n\})/).flatMap((piece) => {
    const start = offset + piece.search(/\S/);
    offset += piece.length;
    return readJsonLine(piece, lineAt(start)) ?? [];
  });
}

function documentRows({ value: document, itemLines }: Value, line: number, rowExpected: boolean): Row[] {
  const key = isJsonObject(document) ? listKey(document, rowExpected) : undefined;
  const list = key !== undefined && isJsonObject(document) ? document[key] : document;
  if (!Array.isArray(list)) return [rowOf(line, document)];
  return list.map((item: Json, index) => rowOf(itemLines.get(key)?.[index] ?? line, item));
}
