// Reads the rows of a text that is too large to hold.
import { constants } from "node:buffer";
import { readJsonLine } from "./json.js";
import { JsonListCutter } from "./json-list.js";
import { rowTooLarge, type SetLimits } from "./limits.js";
import type { Row } from "./row.js";
import { type Format, guessFormat, readRows } from "./rows.js";

/** A text of up to this many characters is read whole, which forgives more ways of saving it. */
const WHOLE_CHARS = 4 * 2 ** 20;
const CSV_BATCH_CHARS = 2 ** 18;
/** The start of a text, after blank lines, comments and a Markdown fence. */
const PREAMBLE = /^(?:[ \t]*(?:(?:#|\/\/|```)[^\n]*)?\n){0,1000}/;

type StreamOptions = {
  readonly format: Format | undefined;
  readonly limits: SetLimits;
  readonly named: readonly string[];
};

export async function* streamRows(
  text: AsyncIterable<string>,
  options: StreamOptions,
): AsyncGenerator<Row[]> {
  const pieces = withPlainLineEnds(text);
  try {
    let head = "";
    while (head.length <= WHOLE_CHARS) {
      const { done, value } = await pieces.next();
      if (done) return yield await readRows(head, options.format, options.named);
      head += value;
    }
    const all = startingWith(head, pieces);
    const format = options.format ?? guessFormat(head);
    const start = head.replace(PREAMBLE, "");
    const isJson = format === "json" || format === "jsonl";
    if (format === "csv") yield* csvRows(all, options);
    else if (isJson && start.trimStart().startsWith("[")) yield* listRows(all, options.limits);
    else if (isJson && isJsonLines(start, format)) yield* lineRows(all, options.limits);
    else yield await readRows(await whole(all), format, options.named);
  } finally {
    await pieces.return(undefined);
  }
}

/** A document opens a bracket that a later line closes. One on a single line is told from a row by its name. */
function isJsonLines(start: string, format: Format): boolean {
  const end = start.indexOf("\n");
  return end < 0 ? format === "jsonl" : !/[[{]$/.test(start.slice(0, end).trimEnd());
}

async function* withPlainLineEnds(text: AsyncIterable<string>): AsyncGenerator<string, undefined> {
  let afterReturn = false;
  for await (const piece of text) {
    if (!piece) continue;
    const rest = afterReturn && piece.startsWith("\n") ? piece.slice(1) : piece;
    afterReturn = piece.endsWith("\r");
    yield rest.replace(/\r\n?/g, "\n").replaceAll("\n\uFEFF", "\n");
  }
}

async function* startingWith(head: string, rest: AsyncIterable<string>): AsyncGenerator<string> {
  yield head;
  yield* rest;
}

async function whole(pieces: AsyncIterable<string>): Promise<string> {
  let text = "";
  for await (const piece of pieces) {
    if (text.length + piece.length > constants.MAX_STRING_LENGTH) {
      throw new Error("one document of over 512 MiB is too large; save it as JSON Lines or Parquet");
    }
    text += piece;
  }
  return text;
}

/** Gives the lines of each piece. A line over the limit comes at once, as `undefined`, and its rest is passed over. */
async function* lineBatches(
  pieces: AsyncIterable<string>,
  limits: SetLimits,
): AsyncGenerator<(string | undefined)[]> {
  let open: string | undefined = "";
  for await (const piece of pieces) {
    const [first = "", ...others] = piece.split("\n");
    const last = others.pop();
    if (open !== undefined) open += first;
    if (last !== undefined) {
      yield open === undefined ? others : [open, ...others];
      open = last;
    }
    if (open !== undefined && open.length > limits.row_bytes) {
      open = undefined;
      yield [undefined];
    }
  }
  if (open) yield [open];
}

async function* lineRows(pieces: AsyncIterable<string>, limits: SetLimits): AsyncGenerator<Row[]> {
  let line = 0;
  for await (const lines of lineBatches(pieces, limits)) {
    const rows: Row[] = [];
    for (const text of lines) {
      line++;
      if (text === undefined) rows.push({ kind: "fault", line, cause: rowTooLarge(limits) });
      const row = text && !text.startsWith("```") && readJsonLine(text, line);
      if (row) rows.push(row);
    }
    yield rows;
  }
}

async function* listRows(pieces: AsyncIterable<string>, limits: SetLimits): AsyncGenerator<Row[]> {
  const cutter = new JsonListCutter(limits);
  for await (const piece of pieces) yield cutter.add(piece);
  cutter.end();
}

/** Reads a batch of lines at a time, under the header. A row whose quote is still open waits for more lines. */
async function* csvRows(
  pieces: AsyncIterable<string>,
  { limits, named }: StreamOptions,
): AsyncGenerator<Row[]> {
  const { findHeader, OPEN_QUOTE, readCsv } = await import("./csv.js");
  let top: string[] | undefined;
  let held: string[] = [];
  let [passed, chars, due] = [0, 0, CSV_BATCH_CHARS];
  function read(last: boolean): Row[] {
    top ??= held.splice(0, (findHeader(held, named)?.index ?? 0) + 1);
    const rows = readCsv([...top, ...held].join("\n"), named);
    const end = rows.at(-1);
    const isOpen = end?.hidesRest === true;
    const used = isOpen ? end.line - 1 - top.length : held.length;
    const found = (isOpen ? rows.slice(0, -1) : rows).map((row) => ({ ...row, line: row.line + passed }));
    held = held.slice(used);
    passed += used;
    chars = held.reduce((sum, text) => sum + text.length + 1, 0);
    due = 2 * chars + CSV_BATCH_CHARS;
    if (isOpen && (last || chars > limits.row_bytes))
      throw new Error(`line ${passed + top.length + 1}: ${OPEN_QUOTE}`);
    return found;
  }
  for await (const lines of lineBatches(pieces, limits)) {
    for (const text of lines) {
      if (text === undefined)
        throw new Error(`line ${passed + (top?.length ?? 0) + held.length + 1}: ${rowTooLarge(limits)}`);
      held.push(text);
      chars += text.length + 1;
      if (chars > due) yield read(false);
    }
  }
  yield read(true);
}
