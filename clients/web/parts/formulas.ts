// Finds the LaTeX in a text. Code is skipped, and so are amounts of money.

/** `tex` is there for a formula, and `code` for a fenced Python block's content. */
export type Piece = {
  readonly start: number;
  readonly end: number;
  readonly tex?: string;
  readonly display?: boolean;
  readonly code?: boolean;
};

/** Every repeat is bounded, so that a text full of openers is still read quickly. */
const PIECE = new RegExp(
  [
    "(?<=```python\\n)(?<code>.*?)(?:```|$)",
    "```(?!python\\n).*?(?:```|$)|`[^`\\n]{1,200}`",
    String.raw`\\[\\$]`,
    String.raw`\$\$(?<dollars>[^$]{1,2000})\$\$`,
    String.raw`\\\[(?<brackets>.{1,2000}?)\\\]`,
    String.raw`(?<block>\\begin\{(?<name>(?:align|equation|gather)\*?)\}.{1,2000}?\\end\{\k<name>\})`,
    String.raw`\\\((?<parentheses>.{1,1000}?)\\\)`,
    String.raw`\$(?<dollar>(?![\s$])(?:\\.|[^$\\\n]){1,500}(?<!\s)| (?:\\.|[^$\\\n]){1,500} )\$(?!\d)`,
    String.raw`(?<box>\\boxed\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,99}\}){0,99}\}){0,99}\}){1,300}\})`,
  ].join("|"),
  "gs",
);

/** The pieces follow each other, and cover the whole text. */
export function piecesOf(text: string): Piece[] {
  const pieces: Piece[] = [];
  let from = 0;
  for (const { 0: whole, index: start, groups = {} } of text.matchAll(PIECE)) {
    const { code, dollars, brackets, block, parentheses, dollar, box } = groups;
    const displayed = dollars ?? brackets ?? block;
    const tex = displayed ?? parentheses ?? dollar ?? box;
    if (tex === undefined && code === undefined) continue;
    const end = start + (code ?? whole).length;
    pieces.push({ start: from, end: start });
    pieces.push({ start, end, tex, display: displayed !== undefined, code: code !== undefined });
    from = end;
  }
  return [...pieces, { start: from, end: text.length }].filter(({ start, end }) => end > start);
}
