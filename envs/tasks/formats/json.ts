import { isJsonObject, type Json } from "../../core/json.js";
import { type Cut, JsonCutter } from "./json-cutter.js";
import { parseValue, plainValue } from "./json-value.js";
import { rowTooLarge, type SetLimits } from "./limits.js";
import { listKey } from "./list-key.js";
import { type Row, rowOf } from "./row.js";
import { lineBatches, type Pieces, peek } from "./stream.js";

/** A comment or a Markdown fence. No JSON string holds a line break, so such a line is never inside one. */
const COMMENT_LINE = /(^|\n)[ \t]*(?:\/\/|#|```)[^\n]*/g;
/** The first line that holds something, and the first character after it. */
const OPENING = /(\S[^\n]*)\s*(\S?)/;

/** Reads JSON Lines or JSON, whichever the text is: people save both under either name. */
export async function* readJson(
  text: Pieces,
  format: "json" | "jsonl",
  limits: SetLimits,
): AsyncGenerator<Row[]> {
  const { start, all } = await peek(text, (start) => {
    const [first, next] = openingOf(start);
    // A slash or a backtick may be the start of a comment whose rest has not come.
    return first.startsWith("[") || /[^/`]/.test(next);
  });
  yield* isJsonLines(...openingOf(start))
    ? lineRows(all, limits)
    : valueRows(all, format === "jsonl", limits);
}

function openingOf(start: string): [first: string, next: string] {
  const [, first = "", next = ""] = OPENING.exec(start.replace(COMMENT_LINE, "$1")) ?? [];
  return [first.trimEnd(), next];
}

/** In JSON Lines each line stands alone, even a broken one. In a document a line leads on to the next. */
function isJsonLines(first: string, next: string): boolean {
  if (first.startsWith("[") || !next) return false;
  if (!first.startsWith("{") || lineRow(first, 1)?.kind === "row") return true;
  return next === "{" && !/[[{,:]$/.test(first);
}

async function* lineRows(pieces: Pieces, limits: SetLimits): AsyncGenerator<Row[]> {
  let line = 0;
  for await (const lines of lineBatches(pieces, limits.row_bytes)) {
    yield lines.flatMap((text): Row | [] => {
      line++;
      if (text === undefined) return { kind: "fault", line, cause: rowTooLarge(limits) };
      return lineRow(text, line) ?? [];
    });
  }
}

/** A blank line or a comment has no row. */
function lineRow(text: string, line: number): Row | undefined {
  const trimmed = text.trim();
  if (/^(?:$|\/\/|#|```)/.test(trimmed)) return undefined;
  return valueRow(trimmed.endsWith(",") ? trimmed.slice(0, -1) : trimmed, line);
}

function valueRow(text: string, line: number): Row {
  const plain = plainValue(text);
  if (plain !== undefined) return rowOf(line, plain);
  const parsed = parseValue(text.replace(COMMENT_LINE, "$1"));
  return parsed.kind === "value" ? rowOf(line, parsed.value) : { ...parsed, line: line + parsed.line - 1 };
}

/** Reads a list, a document, or objects one after another, as `jq` prints them. */
async function* valueRows(pieces: Pieces, rowExpected: boolean, limits: SetLimits): AsyncGenerator<Row[]> {
  const cutter = new JsonCutter();
  const rowsOf = (cuts: readonly Cut[]): Row[] => cuts.map(({ text, line }) => valueRow(text, line));
  // An object that turns out to be alone in its file may hold the rows under a key, so the first one waits.
  let waiting: Cut[] = [];
  let hasRows = false;
  for await (const piece of pieces) {
    waiting = waiting.concat(cutter.add(piece));
    hasRows ||= waiting.length > 1 || waiting[0]?.inList === true;
    if (hasRows) yield rowsOf(waiting.splice(0));
    const { open } = cutter;
    if (open && (hasRows || open.inList) && open.text.length > limits.row_bytes) {
      return yield [{ kind: "fault", line: open.line, cause: rowTooLarge(limits), hidesRest: true }];
    }
    if (cutter.isBroken) break;
  }
  const { open } = cutter;
  yield open
    ? [...rowsOf(waiting), unfinished(open)]
    : waiting.flatMap((cut) => documentRows(cut, rowExpected));
}

function unfinished({ text, line, inList }: Cut): Row {
  const row = text ? valueRow(text, line) : undefined;
  const cutShort = "the list is not closed, so the file is cut short";
  if (row?.kind !== "fault") return { kind: "fault", line, cause: cutShort, hidesRest: true };
  const cause = inList ? `${row.cause}, or the file is cut short` : row.cause;
  return { ...row, cause, hidesRest: true };
}

function documentRows({ text, line }: Cut, rowExpected: boolean): Row[] {
  const parsed = parseValue(text.replace(COMMENT_LINE, "$1"));
  if (parsed.kind === "fault") return [{ ...parsed, line: line + parsed.line - 1 }];
  const { value: document, itemLines } = parsed;
  const key = isJsonObject(document) ? listKey(document, rowExpected) : undefined;
  if (key === undefined || !isJsonObject(document)) return [rowOf(line, document)];
  const list = document[key] as readonly Json[];
  return list.map((item, index) => rowOf(line + (itemLines.get(key)?.[index] ?? 1) - 1, item));
}
