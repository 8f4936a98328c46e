import { readdir, readFile, stat } from "node:fs/promises";
import { basename, extname, join } from "node:path";
import { GymError, messageOf } from "../../core/errors.js";
import { encodingFor } from "../../tasks/formats/encodings.js";
import { decodeText } from "../../tasks/formats/text.js";

/** One passage of the knowledge base. */
export type Document = { readonly title: string; readonly text: string };

export type DocumentOptions = {
  /** Each is `NAME` or `PATH=NAME`. */
  readonly encoding?: string | readonly string[] | undefined;
};

const PASSAGE_CHARS = 600;
const TEXT_ENDINGS = [".md", ".markdown", ".txt", ".rst"];
const ENDINGS = [...TEXT_ENDINGS, ".jsonl", ".json"];

/**
 * Reads files, and folders at any depth, into passages. Titles come from headings and file names, never from
 * paths, so that the same documents give the same passages on any machine.
 */
export async function loadDocuments(
  paths: readonly string[],
  options: DocumentOptions = {},
): Promise<Document[]> {
  const documents: Document[][] = [];
  for (const path of paths) {
    const before = documents.length;
    let place = path;
    try {
      for (place of await filesAt(path)) documents.push(await readDocument(place, options));
    } catch (error) {
      if (error instanceof GymError) throw error;
      throw new GymError("INVALID_OPTIONS", `cannot read documents from ${place}: ${messageOf(error)}`);
    }
    if (documents.slice(before).every((passages) => passages.length === 0)) {
      const fix = `name a text file, or a folder of ${ENDINGS.join(", ")} files`;
      throw new GymError("INVALID_OPTIONS", `${path} holds no text; ${fix}`);
    }
  }
  return documents.flat();
}

async function filesAt(path: string): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [path];
  return (await readdir(path, { recursive: true }))
    .filter((name) => ENDINGS.includes(extname(name).toLowerCase()) && !/(^|\/)\./.test(name))
    .sort()
    .map((name) => join(path, name));
}

async function readDocument(file: string, { encoding }: DocumentOptions): Promise<Document[]> {
  const bytes = await readFile(file);
  if (bytes.toString("latin1", 0, 5) === "%PDF-") throw new Error("it is a PDF; save it as text or Markdown");
  const decoded = decodeText(bytes, { name: file, encoding: encodingFor(file, encoding) });
  const text = decoded.replace(/\r\n?/g, "\n");
  const title = basename(file, extname(file));
  switch (extname(file).toLowerCase()) {
    case ".jsonl":
      return text.split("\n").flatMap((line, index) => {
        if (!line.trim()) return [];
        return entryPassages(() => JSON.parse(line), title, `line ${index + 1}`);
      });
    case ".json":
      return [JSON.parse(text) as unknown]
        .flat()
        .flatMap((entry, index) => entryPassages(() => entry, title, `entry ${index + 1}`));
    default:
      return sections(text, title);
  }
}

function entryPassages(read: () => unknown, fileTitle: string, place: string): Document[] {
  try {
    const entry = read() as string | { title?: unknown; text?: unknown; content?: unknown } | null;
    if (typeof entry === "string") return passages(entry, fileTitle);
    const text = entry?.text ?? entry?.content;
    if (typeof text !== "string") throw new Error('write it as {"title": "...", "text": "..."}');
    return passages(text, typeof entry?.title === "string" ? entry.title : fileTitle);
  } catch (error) {
    throw new Error(`${place}: ${messageOf(error)}`);
  }
}

/** Splits at Markdown headings. A heading with nothing under it is kept as a passage of its own. */
function sections(text: string, fileTitle: string): Document[] {
  const [opening = "", ...rest] = text.split(/^#{1,6} +(.+)$/m);
  const found = [passages(opening, fileTitle)];
  for (let i = 0; i < rest.length; i += 2) {
    const heading = rest[i]?.trim() ?? "";
    const body = rest[i + 1]?.trim();
    found.push(body ? passages(body, `${fileTitle}: ${heading}`) : passages(heading, fileTitle));
  }
  return found.flat();
}

/** One passage for each paragraph. A long one is cut after a sentence, or failing that between words. */
function passages(text: string, fullTitle: string): Document[] {
  const title = fullTitle.slice(0, 120);
  const found: Document[] = [];
  for (const paragraph of text.split(/\n[ \t]*\n/)) {
    let rest = paragraph.trim();
    while (rest) {
      const head = rest.slice(0, PASSAGE_CHARS);
      const cut =
        rest === head ? null : (/^[\s\S]{100,}(?:[.!?]\s|。|\n)/.exec(head) ?? /^[\s\S]+\s/.exec(head));
      const piece = cut?.[0] ?? (head.length > 1 ? head.replace(/[\ud800-\udbff]$/, "") : head);
      found.push({ title, text: piece.trim() });
      rest = rest.slice(piece.length).trimStart();
    }
  }
  return found;
}
