/** The index just past the Python string literal that opens at `start`, or the text's length. */
function endOfString(text: string, start: number): number {
  const single = text[start] as string;
  const quote = text.startsWith(single.repeat(3), start) ? single.repeat(3) : single;
  for (let i = start + quote.length; i < text.length; i++) {
    if (text[i] === "\\") i++;
    else if (text[i] === single && text.startsWith(quote, i)) return i + quote.length;
  }
  return text.length;
}

/** An argument list without comments and outer white space. */
export function stripComments(text: string): string {
  if (!text.includes("#")) return text.trim();
  let kept = "";
  let from = 0;
  for (let i = 0; i < text.length; ) {
    if (text[i] === '"' || text[i] === "'") i = endOfString(text, i);
    else if (text[i] !== "#") i++;
    else {
      kept += text.slice(from, i).trimEnd();
      while (i < text.length && text[i] !== "\n" && text[i] !== "\r") i++;
      from = i;
    }
  }
  return (kept + text.slice(from)).trim();
}

/** The argument list of an answer that is bare or written as `f(...)`. */
export function argumentList(answer: string): string {
  const text = stripComments(answer);
  const start = /^f[ \t]*\(/.exec(text)?.[0].length;
  if (start === undefined) return text;
  let depth = 1;
  let i = start;
  while (i < text.length && depth > 0) {
    const char = text[i];
    if (char === "(") depth++;
    else if (char === ")") depth--;
    i = char === '"' || char === "'" ? endOfString(text, i) : i + 1;
  }
  return depth === 0 && i === text.length ? text.slice(start, -1).trim() : text;
}
