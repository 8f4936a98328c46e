import MiniSearch from "minisearch";
import { z } from "zod";
import type { Outside } from "../../core/environment.js";
import { GymError } from "../../core/errors.js";
import type { Tool } from "../tool.js";
import type { Document } from "./documents.js";
import { BUILT_IN_FACTS } from "./facts.js";

const RESULTS = 5;
const STOP_WORDS = new Set(
  "a an and are as at be by do does for from has how in is it its many much of on or s the to was what which who".split(
    " ",
  ),
);
/** Scripts that are written without spaces are indexed one character at a time. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}])+/gu;

function term(word: string): string | null {
  const plain = word
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
  if (STOP_WORDS.has(plain)) return null;
  // Plurals meet their singulars, and "metre" meets "meter".
  return plain.length > 3
    ? plain
        .replace(/(?<!s)s$/, "")
        .replace(/(?<=ch|sh|x)e$/, "")
        .replace(/tre$/, "ter")
    : plain;
}

/** `matched` counts the query's words in the passage: unlike a score, it compares across indexes. */
type Hit = Document & { readonly matched: number };

export class SearchIndex {
  readonly #documents: readonly Document[];
  readonly #index = new MiniSearch({
    fields: ["title", "text"],
    tokenize: (text) => text.match(WORD) ?? [],
    processTerm: term,
    searchOptions: { boost: { title: 2 } },
  });

  constructor(documents: readonly Document[]) {
    this.#documents = documents;
    this.#index.addAll(documents.map((document, id) => ({ id, ...document })));
  }

  search(query: string): Hit[] {
    return this.#index
      .search(query)
      .sort((a, b) => b.score - a.score || a.id - b.id)
      .slice(0, RESULTS)
      .map((result) => ({ ...(this.#documents[result.id] as Document), matched: result.queryTerms.length }));
  }
}

export interface SearchContext {
  /** The facts that were generated for this task. */
  readonly facts: readonly Document[];
  /** Whether the episode searches the user's documents. A replay has their hits, and no `library`. */
  readonly documents: boolean;
  readonly library: SearchIndex | undefined;
  readonly outside: Pick<Outside, "embed">;
}

let builtIn: SearchIndex | undefined;

export const searchTool: Tool<{ query: string }, SearchContext> = {
  name: "search_tool",
  description: "Looks up facts by keywords and returns the five best matches.",
  cost: 1,
  input: z.strictObject({ query: z.string().max(500).describe("A few keywords") }),
  async run({ query }, { facts, documents, library, outside }) {
    const readLibrary = (): Hit[] => {
      if (library) return library.search(query);
      throw new GymError(
        "SPEC_MISMATCH",
        "this episode searches documents; start the server with --documents",
      );
    };
    builtIn ??= new SearchIndex(BUILT_IN_FACTS);
    const hits = merge([
      facts.length > 0 ? new SearchIndex(facts).search(query) : [],
      documents ? await outside.embed("search", readLibrary) : [],
      builtIn.search(query),
    ]);
    const lines = hits.map((hit, index) => `${index + 1}. ${hit.title}: ${hit.text}`);
    return { ok: true, output: lines.join("\n") || "Nothing found. Try other keywords." };
  },
};

/** Keeps each list's own order, and takes next from the one whose head has most of the query's words. */
function merge(lists: readonly (readonly Hit[])[]): Hit[] {
  const queues = lists.map((list) => [...list]);
  const merged: Hit[] = [];
  while (merged.length < RESULTS) {
    const best = queues.reduce((a, b) => ((b[0]?.matched ?? 0) > (a[0]?.matched ?? 0) ? b : a));
    const hit = best.shift();
    if (!hit) break;
    merged.push(hit);
  }
  return merged;
}
