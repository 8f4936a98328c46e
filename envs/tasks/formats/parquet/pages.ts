import { readSync } from "node:fs";
import type { ColumnChunk, DecodedArray, SchemaElement } from "hyparquet";
import { parquetHeader, readPage } from "hyparquet/src/column.js";
import { convert } from "hyparquet/src/convert.js";
import {
  getMaxDefinitionLevel,
  getMaxRepetitionLevel,
  getSchemaPath,
  isFlatColumn,
} from "hyparquet/src/schema.js";
import { compressors } from "hyparquet-compressors";
import type { Json } from "../../../core/json.js";
import { cellOf, PARSERS, undecorated } from "./cells.js";

/** A page's header is small, but for the least and greatest values that it may hold. */
const HEADER_BYTES = [2 ** 14, 2 ** 24];

/** What even an empty cell takes in a row, with its name. */
const LEAST_CELL_BYTES = 8;
/** A page is held whole, and runs of one value let a few bytes stand for more than the heap can hold. */
const MAX_PAGE_ENTRIES = 2 ** 25;

type PageHeader = ReturnType<typeof parquetHeader>;
type Page = {
  values: DecodedArray;
  definitions: ArrayLike<number>;
  repetitions: ArrayLike<number>;
  length: number;
};

const NO_PAGE: Page = { values: [], definitions: [], repetitions: [], length: 0 };

/** The values of some rows, with the levels that say where in its list or object each stands. */
type Part = { skipped: 0; data: [Json[]]; definitionLevels: Uint8Array; repetitionLevels: Uint8Array };

/** Reads one innermost column of a row group in order, and holds one page of it. */
export class ColumnPages {
  readonly path: readonly string[];
  readonly #file: number;
  readonly #element: SchemaElement;
  readonly #decoder: Parameters<typeof readPage>[2];
  /** The definition level of an entry that has a value. A flat column's pages hold their nulls as values. */
  readonly #defined: number;
  #offset: number;
  /** Entries in the pages that are not read yet. */
  #unread: number;
  #dictionary: DecodedArray | undefined;
  #page: Page = NO_PAGE;
  #entry = 0;
  #value = 0;

  constructor(file: number, { meta_data: column }: ColumnChunk, schema: SchemaElement[]) {
    if (!column) throw new Error("a column is encrypted, or has no metadata");
    const schemaPath = getSchemaPath(schema, column.path_in_schema);
    this.path = column.path_in_schema;
    this.#file = file;
    this.#element = schemaPath.at(-1)?.element as SchemaElement;
    const element = undecorated(this.#element);
    this.#decoder = {
      ...column,
      pathInSchema: column.path_in_schema,
      element,
      schemaPath,
      compressors,
      parsers: PARSERS,
      utf8: false,
    };
    this.#defined = isFlatColumn(schemaPath) ? 0 : getMaxDefinitionLevel(schemaPath);
    this.#offset = Number(column.dictionary_page_offset || column.data_page_offset);
    this.#unread = Number(column.num_values);
  }

  /**
   * Passes over the column, and gives its bytes when unpacked. It stops once they are over `room`. A dictionary
   * stores a repeated cell once, and a delta a repeated start, so their pages are read. Of others the header is enough.
   */
  measure(room: number): number {
    // A row holds the name of each cell that is not in a list.
    const isListed = getMaxRepetitionLevel(this.#decoder.schemaPath) > 0;
    const least = Math.max(LEAST_CELL_BYTES, isListed ? 0 : `"${this.#element.name}":0,`.length);
    let bytes = 0;
    while (this.#unread > 0 && bytes <= room) {
      const header = this.#header();
      const { num_values: entries = 0, encoding = "" } =
        header.data_page_header ?? header.data_page_header_v2 ?? {};
      if (!(entries >= 0 && header.uncompressed_page_size >= 0)) throw new Error("a page has no size");
      bytes += Math.max(header.uncompressed_page_size, entries * least);
      if (bytes > room) break;
      if (entries > MAX_PAGE_ENTRIES)
        throw new Error(`a page holds ${entries} values; save smaller row groups`);
      if (header.type === "DICTIONARY_PAGE" || encoding.endsWith("_DICTIONARY")) {
        for (const value of this.#decode(header).values) bytes += value?.length ?? 0;
      } else if (encoding === "DELTA_BYTE_ARRAY") {
        for (const length of this.#repeatedLengths(header)) bytes += Math.abs(length ?? 0);
      }
      this.#offset += header.compressed_page_size;
      this.#unread -= entries;
    }
    return bytes;
  }

  take(rows: number): Part {
    const [values, definitions, repetitions]: [Json[], number[], number[]] = [[], [], []];
    let begun = 0;
    while (this.#entry < this.#page.length || this.#turnPage()) {
      // A repetition level of 0 starts a row, which may go on in the next page.
      const repetition = this.#page.repetitions[this.#entry] ?? 0;
      if (repetition === 0 && begun === rows) break;
      if (repetition === 0) begun++;
      const definition = this.#page.definitions[this.#entry++] ?? this.#defined;
      if (definition === this.#defined) values.push(cellOf(this.#page.values[this.#value++], this.#element));
      definitions.push(definition);
      repetitions.push(repetition);
    }
    if (begun < rows) throw new Error(`the column ${this.path.join(".")} ends early`);
    return {
      skipped: 0,
      data: [values],
      definitionLevels: Uint8Array.from(definitions),
      repetitionLevels: Uint8Array.from(repetitions),
    };
  }

  #turnPage(): boolean {
    this.#page = NO_PAGE;
    while (this.#unread > 0) {
      const header = this.#header();
      const page = this.#decode(header);
      this.#offset += header.compressed_page_size;
      if (page.length === 0) continue;
      [this.#page, this.#entry, this.#value] = [page, 0, 0];
      this.#unread -= page.length;
      return true;
    }
    return false;
  }

  /** A dictionary is kept for the pages after it, and has no entries of its own. */
  #decode(header: PageHeader): Page {
    const page = readPage(
      this.#read(header.compressed_page_size),
      header,
      this.#decoder,
      this.#dictionary,
      0,
    );
    const {
      data: values = [],
      definitionLevels: definitions = [],
      repetitionLevels: repetitions = [],
    } = page;
    if (header.type !== "DICTIONARY_PAGE")
      return { values, definitions, repetitions, length: definitions.length || values.length };
    this.#dictionary = convert(values, this.#decoder);
    return NO_PAGE;
  }

  /** A delta page starts as a page of numbers does: with how much of the value before it each value repeats. */
  #repeatedLengths(header: PageHeader): DecodedArray {
    const key = header.data_page_header ? "data_page_header" : "data_page_header_v2";
    const asNumbers = { ...header, [key]: { ...header[key], encoding: "DELTA_BINARY_PACKED" } };
    const decoder = { ...this.#decoder, type: "INT32", element: { name: "", type: "INT32" } } as const;
    return readPage(this.#read(header.compressed_page_size), asNumbers, decoder, undefined, 0).data ?? [];
  }

  #header(): PageHeader {
    for (const bytes of HEADER_BYTES) {
      const reader = this.#read(bytes);
      try {
        const header = parquetHeader(reader);
        if (reader.offset >= reader.view.byteLength || !(header.compressed_page_size >= 0)) continue;
        this.#offset += reader.offset;
        return header;
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
      }
    }
    throw new Error("a page has no header");
  }

  #read(length: number): { view: DataView; offset: number } {
    const bytes = new Uint8Array(length);
    return {
      view: new DataView(bytes.buffer, 0, readSync(this.#file, bytes, 0, length, this.#offset)),
      offset: 0,
    };
  }
}
