// A stored line is JSON in which a string may stand unescaped between two marks. Escaping a completion takes longer
// than all else that its record needs, and most records are never read, so it is left to whoever reads one.

/** JSON never holds this character bare. */
const MARK = "\u0001";
const [MARK_BYTE, NEWLINE] = [MARK.charCodeAt(0), "\n".charCodeAt(0)];

/** A string as a line holds it. */
export function rawText(text: string): string {
  return text.includes(MARK) || !text.isWellFormed() ? JSON.stringify(text) : MARK + text + MARK;
}

export function asJson(line: string): string {
  return line
    .split(MARK)
    .map((part, place) => (place % 2 === 0 ? part : JSON.stringify(part)))
    .join("");
}

/** Splits lines that each end in a newline. One between two marks belongs to its text. */
export function linesOf(text: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  let mark = text.indexOf(MARK_BYTE);
  for (let start = 0; start < text.length; ) {
    let end = text.indexOf(NEWLINE, start);
    while (mark >= 0 && mark < end) {
      const closer = text.indexOf(MARK_BYTE, mark + 1);
      if (closer > end) end = text.indexOf(NEWLINE, closer);
      mark = text.indexOf(MARK_BYTE, closer + 1);
    }
    lines.push(text.subarray(start, end));
    start = end + 1;
  }
  return lines;
}
