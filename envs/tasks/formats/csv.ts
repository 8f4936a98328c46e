import { CsvError, parse } from "csv-parse/sync";
import { columnOf, fold } from "../layouts/columns.js";
import type { Row } from "./row.js";

const DELIMITERS = [",", ";", "\t", "|"];
const MAX_TITLE_LINES = 50;
export const OPEN_QUOTE = 'a quote is not closed; write a quote inside a cell as ""';
/** Those of the published layouts that have no `question` or `answer`. */
const LAYOUT_COLUMNS = ["reward_model", "entry_point", "test_list", "input_output"];

type Header = { readonly index: number; readonly delimiter: string; readonly names: readonly string[] };
type Cells = { readonly line: number; readonly cells: readonly string[] };

/** `named` holds the columns that the user names, by which a header is known too. */
export function readCsv(text: string, named: readonly string[] = []): Row[] {
  const lines = text.split("\n");
  const header = findHeader(lines, named);
  if (!header) {
    const cause = 'no header row was found; name the columns, such as "question" and "answer"';
    return text.trim() ? [{ kind: "fault", line: lines.findIndex((line) => line.trim()) + 1, cause }] : [];
  }
  const twice = header.names.find((name, index) => name && header.names.indexOf(name) < index);
  if (twice) return [{ kind: "fault", line: header.index + 1, cause: `two columns are named "${twice}"` }];

  const records: Cells[] = [];
  let line = header.index + 2;
  let unreadable: Row[] = [];
  try {
    parse(lines.slice(header.index + 1).join("\n"), {
      ...options(header.delimiter),
      cast: (cell, { quoting }) => (quoting ? cell : cell.trimEnd()),
      on_record(cells: string[], info) {
        const next = header.index + 2 + info.lines;
        // A stray quote is forgiven within one line; across lines it would swallow rows.
        if (next - line > 1) parse(lines.slice(line - 1, next - 1).join("\n"), strict(header.delimiter));
        records.push({ line, cells: cells.map(unpadded) });
        line = next;
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    unreadable = [{ kind: "fault", line, cause: OPEN_QUOTE, hidesRest: true }];
  }
  const filled = records.filter(({ cells }) => !isBlank(cells) && !repeats(header, cells));
  const answers = header.names.findIndex((name) => columnOf(name) === "expected");
  const decimalComma = filled.some(({ cells }) => /^-?\d+,(?:\d{1,2}|\d{4,})$/.test(cells[answers] ?? ""));
  const rows = filled.map((record): Row => {
    const cause =
      shapeFault(header, record.cells) ?? numberFault(record.cells[answers], header, decimalComma);
    if (cause) return { kind: "fault", line: record.line, cause };
    const named = header.names.map((name, index) => [name, record.cells[index] ?? ""] as const);
    return { kind: "row", line: record.line, fields: Object.fromEntries(named.filter(([name]) => name)) };
  });
  return [...rows, ...unreadable];
}

function options(delimiter: string) {
  return { delimiter, record_delimiter: "\n", relax_column_count: true, relax_quotes: true, ltrim: true };
}

function strict(delimiter: string) {
  return { ...options(delimiter), relax_quotes: false, rtrim: true };
}

/** A space after a closing quote makes the parser keep the quotes. */
function unpadded(cell: string): string {
  return /^"(.*)"[ \t]+$/s.exec(cell)?.[1] ?? cell;
}

/** The line and delimiter that give the most known column names; what stands above is a title. */
export function findHeader(lines: readonly string[], named: readonly string[]): Header | undefined {
  let best: Header | undefined;
  let most = 0;
  const others = new Set([...named.map(fold), ...LAYOUT_COLUMNS]);
  for (const [index, line] of lines.slice(0, MAX_TITLE_LINES).entries()) {
    for (const delimiter of DELIMITERS) {
      const names = line.split(delimiter).map((name) =>
        name
          .trim()
          .replace(/^"(.*)"$/, "$1")
          .trim(),
      );
      const known = names.filter((name) => columnOf(name) || others.has(fold(name))).length;
      if (known <= most) continue;
      [best, most] = [{ index, delimiter, names: quotedNames(line, delimiter) ?? names }, known];
    }
    if (most >= 2) break;
  }
  return best;
}

function quotedNames(line: string, delimiter: string): string[] | undefined {
  try {
    return parse(line, options(delimiter))[0]?.map((name) => name.trim());
  } catch {
    return undefined;
  }
}

function isBlank(cells: readonly string[]): boolean {
  return cells.every((cell) => !cell.trim());
}

/** Files joined end to end repeat their header. */
function repeats({ names }: Header, cells: readonly string[]): boolean {
  return names.every((name, index) => name === (cells[index] ?? "").trim());
}

function shapeFault({ names, delimiter }: Header, cells: readonly string[]): string | undefined {
  // A first column with no name is the row number that pandas and R write.
  const stray = cells.some((cell, index) => index > 0 && !names[index] && cell.trim());
  if (!stray) return undefined;
  const columns = names.filter(Boolean).length;
  return (
    `the row has more cells than the header's ${columns} columns; ` +
    `put double quotes around a cell that holds ${JSON.stringify(delimiter)}`
  );
}

function numberFault(cell: string | undefined, header: Header, decimalComma: boolean): string | undefined {
  const answer = cell?.trim() ?? "";
  if (/^-?\d[.,]\d{5}E\+\d\d$/.test(answer)) {
    return `a spreadsheet has rounded the answer to ${answer}; format the column as text and enter it again`;
  }
  if (header.delimiter !== "," && decimalComma && /^-?[1-9]\d{0,2}[.,]\d{3}$/.test(answer)) {
    return `the answer ${answer} is ambiguous among decimal commas; drop the separator, or add a 0 at the end`;
  }
  return undefined;
}
