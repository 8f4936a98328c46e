import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import temml from "temml";
import { count } from "../format.js";
import { type Piece, piecesOf } from "./formulas.js";
import { highlighted, SHOWN_CHARACTERS } from "./text.js";

export type Range = { readonly start: number; readonly end: number };

/** These could hide, recolour or redefine what a formula says, or make a link, so it stays as source. */
const MISLEADING =
  /\\(?:[hv]?phantom|[egx]?def|let|futurelet|(?:new|renew|provide)command|(?:text)?color|label|(?:eq)?ref|toggle|(?:math)?[lrc]lap)/;

/** Prose with its mathematics typeset, and `marked` highlighted. The ranges are in order, and apart. */
export function Typeset({ text, marked = [] }: { text: string; marked?: readonly Range[] }) {
  const [whole, setWhole] = useState(false);
  const [source, setSource] = useState(false);
  const pieces = useMemo(() => piecesOf(text), [text]);
  // A long text shows the part that ends with its last mark.
  const to = whole
    ? text.length
    : Math.min(text.length, Math.max(SHOWN_CHARACTERS, (marked.at(-1)?.end ?? 0) + 500));
  const from = whole ? 0 : Math.max(0, to - SHOWN_CHARACTERS);
  const shown = pieces.filter(({ start, end }) => end > from && start < to);
  const hasFormulas = shown.some(({ tex }) => tex !== undefined);

  const draw = (piece: Piece) => {
    const [start, end] = [Math.max(piece.start, from), Math.min(piece.end, to)];
    const inside = marked
      .map((range) => [Math.max(start, range.start), Math.min(end, range.end)] as const)
      .filter(([a, b]) => a < b);
    if (piece.tex !== undefined && !source) {
      const formula = <Formula {...piece} tex={piece.tex} source={text.slice(piece.start, piece.end)} />;
      return inside.length > 0 ? <mark>{formula}</mark> : formula;
    }
    const cuts = [start, ...inside.flat(), end];
    return cuts.slice(1).map((cut, index) => {
      const part = text.slice(cuts[index], cut);
      const plain = piece.code ? highlighted(part, "python") : part;
      return index % 2 ? <mark key={cut}>{plain}</mark> : plain;
    });
  };

  return (
    <div class="typeset">
      {hasFormulas && (
        <button type="button" class="quiet" aria-pressed={source} onClick={() => setSource(!source)}>
          Source
        </button>
      )}
      <pre class="prose">
        {from > 0 && "…"}
        {text ? shown.map(draw) : <span class="muted">(empty)</span>}
      </pre>
      {to - from < text.length && (
        <button type="button" class="quiet" onClick={() => setWhole(true)}>
          Show all {count(text.length)} characters
        </button>
      )}
    </div>
  );
}

/** Temml builds MathML nodes and never parses HTML. Without `trust` it makes no link, image or class. */
function Formula({ tex, display, source }: { tex: string; display?: boolean; source: string }) {
  const holder = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    const element = holder.current as HTMLSpanElement;
    element.textContent = source;
    if (MISLEADING.test(tex)) return;
    try {
      temml.render(tex, element, {
        displayMode: display,
        throwOnError: true,
        maxSize: [10, 100],
        maxExpand: 500,
      });
    } catch {
      element.textContent = source;
    }
  }, [tex, display, source]);
  return <span ref={holder} class={display ? "formula display" : "formula"} />;
}
