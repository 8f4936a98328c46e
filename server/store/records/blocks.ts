// Lines are stored a block at a time, compressed together. Episodes repeat each other's prompts, so this
// costs less CPU than writing each line to the database, and far less disk.

import { promisify } from "node:util";
import { brotliCompress, brotliDecompress, constants } from "node:zlib";
import type { StoredRecord } from "../store.js";

export interface Block {
  readonly records: readonly StoredRecord[];
  /** What the block counts towards the size cap. */
  readonly bytes: number;
  readonly packed: Uint8Array;
}

const BLOCK_BYTES = 256 * 1024;
/** What a record counts towards the size cap besides its line: its row and its index entry. */
const ROW_BYTES = 200;
const NEWLINE = 10;

const compress = promisify(brotliCompress);
const decompress = promisify(brotliDecompress);

/** A block is closed once it reaches `mostBytes`. */
export async function packBlocks(records: readonly StoredRecord[], mostBytes: number): Promise<Block[]> {
  const blocks: Block[] = [];
  const limit = Math.min(mostBytes, BLOCK_BYTES);
  for (let start = 0, end = 0, size = 0; end < records.length; ) {
    size += (records[end++]?.line.length ?? 0) + ROW_BYTES;
    if (size < limit && end < records.length) continue;
    blocks.push(await pack(records.slice(start, end)));
    [start, size] = [end, 0];
  }
  return blocks;
}

async function pack(records: readonly StoredRecord[]): Promise<Block> {
  // UTF-8 takes at most three bytes for a UTF-16 unit.
  const text = Buffer.allocUnsafe(records.reduce((sum, { line }) => sum + line.length * 3 + 1, 0));
  let length = 0;
  for (const { line } of records) {
    length += text.write(line, length);
    text[length++] = NEWLINE;
  }
  const packed = await compress(text.subarray(0, length), {
    chunkSize: 64 * 1024,
    params: { [constants.BROTLI_PARAM_QUALITY]: 1 },
  });
  return { records, bytes: length + records.length * ROW_BYTES, packed };
}

/** The lines of a block, by slot. */
export async function unpackBlock(packed: Uint8Array | ArrayBuffer): Promise<Buffer[]> {
  const text = await decompress(packed, { chunkSize: BLOCK_BYTES });
  const lines: Buffer[] = [];
  for (
    let start = 0, end = text.indexOf(NEWLINE);
    end >= 0;
    start = end + 1, end = text.indexOf(NEWLINE, start)
  ) {
    lines.push(text.subarray(start, end));
  }
  return lines;
}
