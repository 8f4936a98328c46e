// Lines are stored a block at a time, compressed together. Episodes repeat each other's prompts, so this
// costs less CPU than writing each line to the database, and far less disk.

import { promisify } from "node:util";
import { brotliCompress, brotliDecompress, constants, crc32 } from "node:zlib";
import type { Batch } from "./batch.js";
import { linesOf } from "./raw-text.js";
import type { StoredSummary } from "./rows.js";

export interface Block {
  readonly summaries: readonly StoredSummary[];
  /** What the block counts towards the size cap. */
  readonly bytes: number;
  /** A CRC-32 of the rest, then the lines in Brotli. */
  readonly packed: Uint8Array;
}

const BLOCK_BYTES = 256 * 1024;
/** What a record counts towards the size cap besides its line: its row and its index entry. */
const ROW_BYTES = 200;
const QUICKLY = { params: { [constants.BROTLI_PARAM_QUALITY]: 0 }, chunkSize: 64 * 1024 };

const compress = promisify(brotliCompress);
const decompress = promisify(brotliDecompress);

/** A block is closed once it reaches `mostBytes`. */
export async function packBlocks(batch: Batch, mostBytes: number): Promise<Block[]> {
  const summaries: StoredSummary[] = JSON.parse(batch.summaries);
  const limit = Math.min(mostBytes, BLOCK_BYTES);
  const blocks: Block[] = [];
  let [first, start] = [0, 0];
  for (const [index, end] of batch.ends.entries()) {
    const next = index + 1;
    const bytes = end - start + (next - first) * ROW_BYTES;
    if (bytes < limit && next < summaries.length) continue;
    const compressed = await compress(batch.text.subarray(start, end), QUICKLY);
    const packed = Buffer.concat([Buffer.alloc(4), compressed]);
    packed.writeUInt32BE(crc32(compressed));
    blocks.push({ summaries: summaries.slice(first, next), bytes, packed });
    [first, start] = [next, end];
  }
  return blocks;
}

/** The lines of a block, by slot. A damaged block has none. */
export async function unpackBlock(stored: Uint8Array | ArrayBuffer): Promise<Buffer[]> {
  const packed = Buffer.from(new Uint8Array(stored));
  if (packed.length <= 4 || packed.readUInt32BE() !== crc32(packed.subarray(4))) return [];
  return linesOf(await decompress(packed.subarray(4), { chunkSize: BLOCK_BYTES }));
}
