import { stripThinking } from "../answers/thinking.js";

const FENCE = /(?:```+|~~~+)(?:[\w+-]{0,20}[ \t]{0,20}\r?\n|(?:python3?|py)[ \t])?/gi;
const CODE_START = /^(?:def |async def |class |import |from \S+ import |@\w|[A-Za-z_]\w* ?= ?\S)/;
const PROSE = /^(?:[*#]{0,3}[A-Z][a-z']*(?:[ ,]+[A-Za-z`]|[:.!]))/;

/**
 * The Python programs that an answer may be read as, most literal first. The first that parses is the
 * answer, so a fence inside a string does not cut bare code short.
 */
export function programReadings(answer: string, entry: string): string[] {
  const defines = new RegExp(`(?:^|\\s)(?:def ${entry} ?\\(|${entry} ?=[^=])`);
  const text = insideAnswerTag(stripThinking(answer));
  const blocks = text.split(FENCE).filter((_, index) => index % 2 === 1);
  const last = blocks.findLastIndex((block) => defines.test(block));
  // Imports and helpers may stand in blocks of their own before the function.
  const support = blocks
    .slice(Math.max(0, last - 8), Math.max(0, last))
    .filter((block) => /^\s*(?:def|class|import|from) /.test(block) && !defines.test(block));
  const fenced = last < 0 ? [] : [[...support, blocks[last] ?? ""], [blocks[last] ?? ""]];
  const readings = [
    dedent(answer),
    ...fenced.map((group) => group.map(dedent).join("\n")),
    dedent(text),
    withoutProse(text.replace(/^`|`$/g, "")),
  ];
  return [...new Set(readings)].filter((program) => defines.test(program));
}

export function insideAnswerTag(text: string): string {
  const start = text.lastIndexOf("<answer>");
  if (start < 0) return text;
  const end = text.indexOf("</answer>", start);
  return text.slice(start + "<answer>".length, end < 0 ? undefined : end);
}

export function dedent(code: string): string {
  const first = code.search(/\S/);
  const start = code.lastIndexOf("\n", first) + 1;
  if (first <= start) return code;
  return `\n${code.slice(start)}`.replaceAll(`\n${code.slice(start, first)}`, "\n").slice(1);
}

function withoutProse(text: string): string {
  const lines = text.split("\n");
  const code = lines.slice(
    Math.max(
      0,
      lines.findIndex((line) => CODE_START.test(line)),
    ),
  );
  const end = code.findIndex((line) => PROSE.test(line.slice(0, 80)));
  return code.slice(0, end < 0 ? undefined : end).join("\n");
}
