import { extname } from "node:path";
import { readJson } from "./json.js";
import type { Row } from "./row.js";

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

/** The format that a file's name stands for, if any. */
export function formatOf(path: string): Format | undefined {
  return FORMATS.get(extname(path).toLowerCase());
}

/**
 * Reads every row of a file, or says what is wrong with it. Only blank rows, comments and titles are left
 * out. A number too long for floating point comes back as a string.
 */
export async function readRows(text: string, format?: Format, named?: readonly string[]): Promise<Row[]> {
  const clean = cleaned(text);
  switch (format ?? guessFormat(clean)) {
    case "json":
      return readJson(clean, "json");
    case "jsonl":
      return readJson(clean, "jsonl");
    // These libraries load only when needed, to keep the server's start quick.
    case "csv":
      return (await import("./csv.js")).readCsv(clean, named);
    case "yaml":
      return (await import("./yaml.js")).readYaml(clean);
  }
}

function cleaned(text: string): string {
  return unfenced(text.replace(/^\uFEFF+/gm, "").replace(/\r\n?/g, "\n"));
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
  const start = cleaned(text.slice(0, 10_000)).replace(/^(?:[ \t]*(?:#.*)?\n)+/, "");
  if (/^\s*[[{]/.test(start)) return "json";
  return /^\s*(?:---|%YAML|-\s|\w+:[ \t]*\n\s*-\s)/.test(start) ? "yaml" : "csv";
}
