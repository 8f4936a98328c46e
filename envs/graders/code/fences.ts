export type Fence = { readonly language: string; readonly code: string };

type Open = { readonly language: string; readonly mark: string; readonly lines: string[] };

/** Code that starts on the line of its fence. */
const CROWDED = /^[ \t]*```(python3?|py)[ \t]+(?=\S)/i;
const MARK_AT_END = /(`{3,9}|~{3,9}) ?([\w+#-]{0,20})$/;

/** Markdown's fences, and the near misses that models write. The last may be left open. */
export function fencesOf(text: string): Fence[] {
  const fences: Open[] = [];
  let open: Open | undefined;
  let [indent, inString] = [0, false];
  for (const whole of text.split(/\r?\n/)) {
    // A docstring may hold a fence of its own, further in than the one around it.
    const quoted = open && inString && whole.search(/\S/) > indent;
    if (whole.split(/"""|'''/).length % 2 === 0) inString = !inString;
    if (quoted) {
      open?.lines.push(whole);
      continue;
    }
    const [crowded = "", language = ""] = CROWDED.exec(whole) ?? [];
    const line = whole.slice(crowded.length);
    const opened = crowded ? { language, mark: "```", lines: [] } : openedBy(line.trimEnd());
    // A line that names a language opens a fence, also when the last was never closed.
    if (opened && (!open || (opened.language && whole.trimStart().startsWith(open.mark)))) {
      open = opened;
      [indent, inString] = [whole.search(/\S/), false];
      fences.push(open);
      if (!crowded) continue;
    }
    if (open && closes(line.trim(), open.mark)) {
      open.lines.push(line.slice(0, line.indexOf(open.mark)));
      open = undefined;
    } else open?.lines.push(line);
  }
  return fences.map(({ language, lines }) => ({ language: language.toLowerCase(), code: lines.join("\n") }));
}

function openedBy(line: string): Open | undefined {
  const [, mark, language = ""] = MARK_AT_END.exec(line.slice(-30)) ?? [];
  if (!mark || line.indexOf(mark) < line.lastIndexOf(mark) || /^[ \t]*#[ \t]*~/.test(line)) return undefined;
  return { language, mark, lines: [] };
}

function closes(line: string, mark: string): boolean {
  return line.startsWith(mark) || (mark.startsWith("`") && line.endsWith(mark));
}
