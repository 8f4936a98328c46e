import { messageOf } from "../../core/errors.js";
import { isJsonObject, type Json } from "../../core/json.js";
import { listKey } from "../layouts/columns.js";
import { lineFinder, losesDigits, type Row, rowOf } from "./row.js";

const STRING = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"?`;
const STRING_OR_NUMBER = new RegExp(String.raw`${STRING}|-?\d[\d.]*(?:[eE][+-]?\d+)?|-?Infinity|NaN`, "g");
const STRING_OR_COMMA = new RegExp(String.raw`${STRING}|,(?=\s*[\]}])|^[ \t]*(?://|#).*`, "gm");
const KEY_OR_BRACE = new RegExp(String.raw`(${STRING})(\s*:)?|[{}]`, "g");
const TOKEN = new RegExp(String.raw`${STRING}|[[\]{},]|[^\s"[\]{},:]+`, "g");

type Parsed = { kind: "value"; value: Json } | { kind: "fault"; cause: string; offset: number };

/** Reads one JSON document or JSON Lines, whichever the text is: people save both under either name. */
export function readJson(raw: string): Row[] {
  const text = raw.replace(STRING_OR_COMMA, (piece) => (piece.startsWith('"') ? piece : ""));
  const whole = parse(text);
  if (whole.kind === "value") return documentRows(text, whole.value);
  // A document opens a bracket that a later line closes; in JSON Lines each line stands alone.
  const first = /\S.*/.exec(text)?.[0].trimEnd() ?? "";
  if (!/[[{]$|^\[.*[^\]]$/.test(first)) return lineRows(text);
  if (/^\s*\{/.test(text) && /^\}\s*\{/m.test(text)) return indentedRows(text);
  const offset = faultOffset(text) ?? whole.offset;
  return [{ kind: "fault", line: lineFinder(text)(offset), cause: whole.cause }];
}

function parse(text: string): Parsed {
  // Python's json module writes NaN for an empty cell.
  const exact = text.replace(STRING_OR_NUMBER, (piece) => {
    if (piece === "NaN") return "null";
    return piece.startsWith('"') || !losesDigits(piece) ? piece : `"${piece}"`;
  });
  try {
    const value: Json = JSON.parse(exact);
    return repeatedKey(text) ?? { kind: "value", value };
  } catch (error) {
    const message = messageOf(error);
    const offset = Number(/at position (\d+)/.exec(message)?.[1] ?? text.trimEnd().length);
    return { kind: "fault", cause: `not valid JSON (${message.replace(/ in JSON at .*|\n/gs, "")})`, offset };
  }
}

/** `JSON.parse` keeps the last of two equal keys and says nothing. */
function repeatedKey(text: string): Parsed | undefined {
  const open: Set<string>[] = [];
  for (const { 0: token, 1: key, 2: colon, index } of text.matchAll(KEY_OR_BRACE)) {
    if (token === "{") open.push(new Set());
    else if (token === "}") open.pop();
    else if (key && colon) {
      if (open.at(-1)?.has(key)) return { kind: "fault", cause: `the row has ${key} twice`, offset: index };
      open.at(-1)?.add(key);
    }
  }
  return undefined;
}

/** Finds a word that JSON does not have, since V8 gives no position for one. */
function faultOffset(text: string): number | undefined {
  for (const token of text.matchAll(TOKEN)) {
    if (!/^(?:["[\]{},\d-]|(?:true|false|null|NaN|Infinity)$)/.test(token[0])) return token.index;
  }
  return undefined;
}

function rowAt(line: number, text: string): Row {
  const parsed = parse(text.trim().replace(/,$/, ""));
  return parsed.kind === "value" ? rowOf(line, parsed.value) : { kind: "fault", line, cause: parsed.cause };
}

function lineRows(text: string): Row[] {
  return text.split("\n").flatMap((line, index) => (line.trim() ? [rowAt(index + 1, line)] : []));
}

/** Objects one after another, each over several lines, as `jq` prints them. */
function indentedRows(text: string): Row[] {
  const lineAt = lineFinder(text);
  let offset = 0;
  return text.split(/(?<=^\})/m).flatMap((piece) => {
    const start = offset + piece.search(/\S/);
    offset += piece.length;
    return piece.trim() ? [rowAt(lineAt(start), piece)] : [];
  });
}

function documentRows(text: string, document: Json): Row[] {
  const lineAt = lineFinder(text);
  const key = isJsonObject(document) ? listKey(document) : undefined;
  const list = key !== undefined && isJsonObject(document) ? document[key] : document;
  if (!Array.isArray(list)) return [rowOf(lineAt(text.search(/\S/)), document)];
  const offsets = itemOffsets(text, key);
  return list.map((item: Json, index) => rowOf(lineAt(offsets[index] ?? 0), item));
}

/** Where each item starts, in the list that is the document or that stands under `key`. */
function itemOffsets(text: string, key: string | undefined): number[] {
  const offsets: number[] = [];
  let depth = 0;
  let inList = key === undefined;
  let previous = "";
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === "]" || token === "}") depth--;
    else if (previous === "[" || previous === "," || previous === "{") {
      if (key !== undefined && depth === 1) inList = JSON.parse(token) === key;
      else if (inList && depth === (key === undefined ? 1 : 2)) offsets.push(index);
    }
    if (token === "[" || token === "{") depth++;
    previous = token;
  }
  return offsets;
}
