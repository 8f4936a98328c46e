// Lines are stored a block at a time, compressed together. Episodes repeat each other's prompts, so this
// costs less CPU than writing each line to the database, and far less disk.

import { promisify } from "node:util";
import { brotliCompress, brotliDecompress, constants, crc32 } from "node:zlib";
import type { Session } from "../database.js";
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
export const ROW_BYTES = 200;
const QUICKLY = { params: { [constants.BROTLI_PARAM_QUALITY]: 0 }, chunkSize: 64 * 1024 };

const compress = promisify(brotliCompress);
const decompress = promisify(brotliDecompress);

/** A block is closed once it reaches `mostBytes`, with the large texts that it is the first to refer to. */
export async function packBlocks(batch: Batch, mostBytes: number): Promise<Block[]> {
  const summaries: StoredSummary[] = JSON.parse(batch.summaries);
  const limit = Math.min(mostBytes, BLOCK_BYTES);
  const blocks: Block[] = [];
  let [first, start, largeChars] = [0, 0, 0];
  const large = new Set<string>();
  for (const [index, end] of batch.ends.entries()) {
    const next = index + 1;
    const bytes = end - start + (next - first) * ROW_BYTES;
    for (const digest of summaries[index]?.large ?? []) {
      if (!large.has(digest)) largeChars += batch.large.get(digest)?.length ?? 0;
      large.add(digest);
    }
    if (bytes + largeChars < limit && next < summaries.length) continue;
    const packed = await pack(batch.text.subarray(start, end));
    blocks.push({ summaries: summaries.slice(first, next), bytes, packed });
    [first, start, largeChars] = [next, end, 0];
  }
  return blocks;
}

export async function pack(bytes: Uint8Array): Promise<Uint8Array> {
  const compressed = await compress(bytes, QUICKLY);
  const packed = Buffer.concat([Buffer.alloc(4), compressed]);
  packed.writeUInt32BE(crc32(compressed));
  return packed;
}

/** What is damaged comes out empty. */
export async function unpack(stored: Uint8Array | ArrayBuffer): Promise<Buffer> {
  const packed = Buffer.from(new Uint8Array(stored));
  if (packed.length <= 4 || packed.readUInt32BE() !== crc32(packed.subarray(4))) return Buffer.alloc(0);
  return decompress(packed.subarray(4), { chunkSize: BLOCK_BYTES });
}

/** The lines of a block, by slot. A damaged block has none. */
export async function readBlock(session: Session, block: number): Promise<Buffer[]> {
  const [row] = await session.all<{ lines: Uint8Array | ArrayBuffer }>(
    "SELECT lines FROM record_blocks WHERE block = ?",
    [block],
  );
  return row ? linesOf(await unpack(row.lines)) : [];
}
