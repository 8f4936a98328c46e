// A large text is kept once, by its digest, for as long as a block refers to it. It counts towards the size cap
// once in each segment that does, so that dropping a segment never frees less than it held.

import { insert, type Session } from "../database.js";
import type { Batch } from "./batch.js";
import { pack, unpack } from "./blocks.js";
import { REFERENCE_MARK } from "./raw-text.js";
import type { StoredSummary } from "./rows.js";

type Texts = Batch["large"];

/** Those of a batch's large texts that some of its records refer to. */
export function textsOf(summaries: readonly StoredSummary[], all: Texts): Texts {
  const digests = summaries.flatMap(({ large = [] }) => large);
  return new Map(digests.map((digest) => [digest, all.get(digest) as string]));
}

/** Gives the bytes that the texts add to the block's segment, which starts at `firstBlock`. */
export async function keepLargeTexts(
  session: Session,
  texts: Texts,
  block: number,
  firstBlock: number,
): Promise<number> {
  let added = 0;
  for (const [digest, text] of texts) {
    const [last] = await session.all<{ block: number }>(
      "SELECT block FROM record_text_uses WHERE digest = ? ORDER BY block DESC LIMIT 1",
      [digest],
    );
    if (!last) {
      const bytes = Buffer.from(text);
      await insert(session, "record_texts", [[digest, bytes.length, await pack(bytes)]]);
    }
    await insert(session, "record_text_uses", [[digest, block]]);
    if (!last || last.block < firstBlock) added += Buffer.byteLength(text);
  }
  return added;
}

/** Forgets what the blocks from `first` to before `end` refer to, but for `kept`, and drops what nothing else needs. */
export async function releaseLargeTexts(
  session: Session,
  first: number,
  end: number,
  kept: readonly [digest: string, block: number][] = [],
): Promise<void> {
  const released = await session.all<{ digest: string }>(
    "DELETE FROM record_text_uses WHERE block >= ? AND block < ? RETURNING digest",
    [first, end],
  );
  for (const use of kept) await insert(session, "record_text_uses", [use], "ON CONFLICT DO NOTHING");
  for (const digest of new Set(released.map((row) => row.digest))) {
    await session.run(
      "DELETE FROM record_texts WHERE digest = ? AND NOT EXISTS (SELECT 1 FROM record_text_uses WHERE digest = ?)",
      [digest, digest],
    );
  }
}

/** What the texts of the blocks from `first` to before `end` count towards the size cap. */
export async function largeBytes(session: Session, first: number, end: number): Promise<number> {
  const [row] = await session.all<{ bytes: number | null }>(
    `SELECT sum(bytes) AS bytes FROM record_texts
     WHERE digest IN (SELECT digest FROM record_text_uses WHERE block >= ? AND block < ?)`,
    [first, end],
  );
  return row?.bytes ?? 0;
}

export function digestsIn(json: string): string[] {
  return json.split(REFERENCE_MARK).filter((_, place) => place % 2 === 1);
}

/** Gives a function that puts a line's large texts back in it, or gives nothing if one is damaged. */
export function largeTextReader(session: Session): (json: string) => Promise<string | undefined> {
  // The rollouts of a group stand side by side.
  let before = new Map<string, string>();
  return async (json) => {
    const parts = json.split(REFERENCE_MARK);
    const texts = new Map<string, string>();
    for (let place = 1; place < parts.length; place += 2) {
      const digest = parts[place] as string;
      const text = texts.get(digest) ?? before.get(digest) ?? (await readText(session, digest));
      if (!text) return undefined;
      texts.set(digest, text);
      parts[place] = text;
    }
    before = texts;
    return parts.join("");
  };
}

async function readText(session: Session, digest: string): Promise<string | undefined> {
  const [row] = await session.all<{ packed: Uint8Array | ArrayBuffer }>(
    "SELECT packed FROM record_texts WHERE digest = ?",
    [digest],
  );
  return row && (await unpack(row.packed)).toString();
}
