// A large text is kept once, by its digest, until the newest segment that refers to it is dropped. It counts
// towards the size cap once in each such segment, so that dropping a segment never frees less than it held.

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

/** Gives the bytes that the texts add to `segment`. */
export async function keepLargeTexts(session: Session, texts: Texts, segment: number): Promise<number> {
  let added = 0;
  for (const [digest, text] of texts) {
    const [stored] = await session.all<{ segment: number }>(
      "SELECT segment FROM record_text_uses WHERE digest = ?",
      [digest],
    );
    if (stored?.segment === segment) continue;
    if (!stored) await insert(session, "record_texts", [[digest, await pack(Buffer.from(text))]]);
    const moved = "ON CONFLICT (digest) DO UPDATE SET segment = excluded.segment";
    await insert(session, "record_text_uses", [[digest, segment]], moved);
    added += Buffer.byteLength(text);
  }
  return added;
}

export async function dropLargeTexts(session: Session, oldestKept: number): Promise<void> {
  const unused = "FROM record_text_uses WHERE segment < ?";
  await session.run(`DELETE FROM record_texts WHERE digest IN (SELECT digest ${unused})`, [oldestKept]);
  await session.run(`DELETE ${unused}`, [oldestKept]);
}

/** Puts a line's large texts back in it, or gives nothing if one is damaged. */
export async function withLargeTexts(session: Session, json: string): Promise<string | undefined> {
  const parts = json.split(REFERENCE_MARK);
  for (let place = 1; place < parts.length; place += 2) {
    const [row] = await session.all<{ packed: Uint8Array | ArrayBuffer }>(
      "SELECT packed FROM record_texts WHERE digest = ?",
      [parts[place] as string],
    );
    const text = row && (await unpack(row.packed)).toString();
    if (!text) return undefined;
    parts[place] = text;
  }
  return parts.join("");
}
