// A text that comes in pieces, which need not end where its lines do.
import { constants } from "node:buffer";

export type Pieces = AsyncIterable<string>;

/** Makes every line end `\n`, and drops the byte order marks of files that were joined end to end. */
export async function* withPlainLineEnds(text: Pieces | Iterable<string>): Pieces {
  let before = "\n";
  for await (const piece of text) {
    if (!piece) continue;
    // The character before a piece tells whether it starts a line, or the second half of a line end.
    yield (before + piece)
      .replace(/\r\n?/g, "\n")
      .replace(/\n\uFEFF+/g, "\n")
      .slice(1);
    before = piece.slice(-1);
  }
}

/** Reads the text's start until `suffices` or the text ends. `all` is the whole text again. */
export async function peek(
  pieces: Pieces,
  suffices: (start: string) => boolean,
): Promise<{ readonly start: string; readonly all: Pieces }> {
  const rest = pieces[Symbol.asyncIterator]();
  let [start, asked] = ["", 0];
  for (let next = await rest.next(); !next.done; next = await rest.next()) {
    start = joined(start, next.value);
    // Asking only when the text has doubled keeps a long line from costing its square.
    if (start.length < 2 * asked) continue;
    if (suffices(start)) break;
    asked = start.length;
  }
  async function* all(): Pieces {
    yield start;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return { start, all: all() };
}

export async function whole(pieces: Pieces): Promise<string> {
  return (await peek(pieces, () => false)).start;
}

export function joined(text: string, piece: string): string {
  if (text.length + piece.length <= constants.MAX_STRING_LENGTH) return text + piece;
  throw new Error("one document of over 512 MiB is too large; save it as JSON Lines or Parquet");
}

/** Gives the lines of each piece. A line over `longest` comes at once, as `undefined`, and its rest is passed over. */
export async function* lineBatches(pieces: Pieces, longest: number): AsyncGenerator<(string | undefined)[]> {
  let open: string | undefined = "";
  for await (const piece of pieces) {
    const [first = "", ...others] = piece.split("\n");
    const last = others.pop();
    if (open !== undefined) open += first;
    if (last !== undefined) {
      yield open === undefined ? others : [open, ...others];
      open = last;
    }
    if (open !== undefined && open.length > longest) {
      open = undefined;
      yield [undefined];
    }
  }
  if (open) yield [open];
}
