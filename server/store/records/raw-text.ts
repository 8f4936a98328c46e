// A stored line is JSON in which a string may stand unescaped between two marks. Escaping a completion takes longer
// than all else that its record needs, and most records are never read, so it is left to whoever reads one.

/** JSON never holds this character bare. */
const MARK = "\u0001";
const [MARK_BYTE, NEWLINE] = [MARK.charCodeAt(0), "\n".charCodeAt(0)];
const REPLACEMENT = Buffer.from("\ufffd");
const scratch = Buffer.allocUnsafeSlow(2 ** 20);

/** A string as a line holds it. */
export function rawText(text: string): string {
  return text.includes(MARK) || !text.isWellFormed() ? JSON.stringify(text) : MARK + text + MARK;
}

/** `before + rawText(text) + after` in UTF-8. A long text is checked far more quickly as bytes. */
export function bytesAround(before: string, text: string, after: string): Buffer {
  const room = 3 * (before.length + text.length + after.length) + 2;
  const bytes = room <= scratch.length ? scratch : Buffer.allocUnsafeSlow(room);
  const start = bytes.write(before + MARK);
  const end = start + bytes.write(text, start);
  const written = bytes.subarray(start, end);
  // Half of a surrogate pair is written as U+FFFD.
  if (written.includes(MARK_BYTE) || written.includes(REPLACEMENT))
    return Buffer.from(before + rawText(text) + after);
  return Buffer.from(bytes.subarray(0, end + bytes.write(MARK + after, end)));
}

/** Stands in a line for a large text. Once the line is JSON, the character is bare nowhere else. */
export const REFERENCE_MARK = "\u0002";

export function referenceTo(digest: string): string {
  return REFERENCE_MARK + digest + REFERENCE_MARK;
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
