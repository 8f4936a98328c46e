import { extname } from "node:path";
import { readJson } from "./json.js";
import { DEFAULT_SET_LIMITS, type SetLimits } from "./limits.js";
import type { NamedColumns, Row } from "./row.js";
import { type Pieces, peek, whole, withPlainLineEnds } from "./stream.js";

export type { Row } from "./row.js";

export type Format = "jsonl" | "json" | "csv" | "yaml";

const FORMATS = new Map<string, Format>([
  [".jsonl", "jsonl"],
  [".ndjson", "jsonl"],
  [".json", "json"],
  [".csv", "csv"],
  [".tsv", "csv"],
  [".yaml", "yaml"],
  [".yml", "yaml"],
]);

/** How much of a text's start tells its format. */
const TELLING_CHARS = 10_000;

export interface RowOptions {
  readonly format?: Format | undefined;
  readonly limits?: SetLimits;
  /** The columns that the user names, by which a header is known too. */
  readonly named?: NamedColumns;
}

/** The format that a file's name stands for, if any. */
export function formatOf(path: string): Format | undefined {
  return FORMATS.get(extname(path).toLowerCase());
}

/**
 * Reads every row of a file, or says what is wrong with it. Only blank rows, comments and titles are left
 * out. A number too long for floating point comes back as a string.
 */
export async function* streamRows(
  text: Pieces | Iterable<string>,
  { format, limits = DEFAULT_SET_LIMITS, named = [] }: RowOptions,
): AsyncGenerator<Row[]> {
  const { start, all } = await peek(withPlainLineEnds(text), (start) => start.length >= TELLING_CHARS);
  const settled = format ?? guessFormat(start);
  // The libraries for CSV and YAML load only when needed, to keep the server's start quick.
  if (settled === "csv") yield* (await import("./csv.js")).readCsv(all, named, limits);
  else if (settled === "yaml") yield (await import("./yaml.js")).readYaml(unfenced(await whole(all)));
  else yield* readJson(all, settled, limits);
}

/** `streamRows` for a text that is at hand. */
export async function readRows(text: string, format?: Format): Promise<Row[]> {
  const batches: Row[][] = [];
  for await (const rows of streamRows([text], { format })) batches.push(rows);
  return batches.flat();
}

/** Text copied from a chat comes in a Markdown fence. Its lines keep their numbers. */
function unfenced(text: string): string {
  const [opening, blank = ""] = /^(\s*)```.*/.exec(text) ?? [];
  if (!opening) return text;
  return (
    blank +
    text
      .slice(opening.length)
      .trimEnd()
      .replace(/\n```$/, "\n")
  );
}

/** The format that a file's first lines suggest. */
export function guessFormat(text: string): Format {
  const start = text
    .slice(0, TELLING_CHARS)
    .replace(/\r\n?/g, "\n")
    .replace(/^\uFEFF*(?:[ \t]*(?:(?:#|\/\/|```).*)?\n)*/, "");
  if (/^\s*[[{]/.test(start)) return "json";
  return /^\s*(?:---|%YAML|-\s|\w+:[ \t]*\n\s*-\s)/.test(start) ? "yaml" : "csv";
}
