// Records are kept in segments, in the order of their arrival. Ids are indexed within a segment, so an
// append touches only the newest pages however large the table is, and the cap drops whole segments.

import type { RecordSummary } from "../../../proto/record.js";
import { type Database, insert, runsOf, type Session } from "../database.js";
import { CohortsChange, dropCohorts } from "../runs/cohorts.js";
import type { Batch } from "./batch.js";
import { type Block, packBlocks } from "./blocks.js";
import { dropLargeTexts, keepLargeTexts, textsOf } from "./large-texts.js";
import { outcomeOf, type Place, type RecordRow, type StoredSummary, valuesOf } from "./rows.js";
import { TotalsChange } from "./totals.js";

type Segment = Record<"segment" | "first_block" | "blocks" | "first_byte" | "bytes" | "records", number>;
type Placed = Place & { readonly summary: StoredSummary };
type Changes = { readonly totals: TotalsChange; readonly cohorts: CohortsChange };

const SEGMENT_RECORDS = 1024;
/** A segment is closed once it fills this share of the size cap. */
const SEGMENT_SHARE = 1 / 64;

export async function append(database: Database, batch: Batch, cap: number): Promise<void> {
  if (batch.ends.length === 0) return;
  const blocks = await packBlocks(batch, cap * SEGMENT_SHARE);
  await database.write(async (session) => {
    await session.takeTurn("append");
    const { placed, newest } = await addBlocks(session, blocks, batch.large, cap * SEGMENT_SHARE);
    await addRows(session, placed);
    await dropOldest(session, newest, cap);
  });
}

async function addBlocks(
  session: Session,
  blocks: readonly Block[],
  large: Batch["large"],
  segmentBytes: number,
) {
  const [last] = await session.all<Segment>("SELECT * FROM record_segments ORDER BY segment DESC LIMIT 1");
  let newest = last ?? { segment: 1, first_block: 1, blocks: 0, first_byte: 0, bytes: 0, records: 0 };
  const placed: Placed[] = [];
  const changed = new Set<Segment>();
  for (const { summaries, bytes, packed } of blocks) {
    const texts = textsOf(summaries, large);
    const block = newest.first_block + newest.blocks;
    // A text that fills a segment alone would otherwise count again for each record that refers to it.
    const room = [...texts.values()].reduce((sum, text) => sum + Buffer.byteLength(text), segmentBytes);
    if (newest.records >= SEGMENT_RECORDS || newest.bytes >= room) {
      const first_byte = newest.first_byte + newest.bytes;
      newest = {
        segment: newest.segment + 1,
        first_block: block,
        blocks: 0,
        first_byte,
        bytes: 0,
        records: 0,
      };
    }
    newest.blocks += 1;
    newest.bytes += bytes + (await keepLargeTexts(session, texts, newest.segment));
    newest.records += summaries.length;
    changed.add(newest);
    await insert(session, "record_blocks", [[block, packed]]);
    for (const [slot, summary] of summaries.entries())
      placed.push({ summary, segment: newest.segment, block, slot });
  }
  for (const { segment, first_block, blocks, first_byte, bytes, records } of changed) {
    await insert(
      session,
      "record_segments",
      [[segment, first_block, blocks, first_byte, bytes, records]],
      "ON CONFLICT (segment) DO UPDATE SET blocks = excluded.blocks, bytes = excluded.bytes, records = excluded.records",
    );
  }
  return { placed, newest };
}

async function addRows(session: Session, placed: readonly Placed[]): Promise<void> {
  const changes = { totals: new TotalsChange(), cohorts: new CohortsChange() };
  const { totals, cohorts } = changes;
  for (const run of runsOf(placed)) {
    const joined = run.map((record) => ({ record, cohort: cohorts.join(record.summary, record) }));
    const rows = joined.map(({ record, cohort }) => valuesOf(record.summary, record, cohort));
    const allNew = (await insert(session, "records", rows, "ON CONFLICT DO NOTHING")) === run.length;
    for (const { record, cohort } of joined) {
      if (allNew || (await settle(session, record, cohort, changes)))
        totals.count(record.segment, record.summary, 1);
    }
  }
  await totals.save(session);
  await cohorts.save(session);
}

/** Keeps `record` or the stored one with its id and start, whichever got further. True when it is `record`. */
async function settle(
  session: Session,
  record: Placed,
  cohort: number,
  { totals, cohorts }: Changes,
): Promise<boolean> {
  const same = "FROM records WHERE started_at = ? AND episode_id = ?";
  const key = [record.summary.started_at, record.summary.episode_id];
  const [stored] = await session.all<RecordRow>(`SELECT * ${same}`, key);
  if (!stored || (stored.block === record.block && stored.slot === record.slot)) return true;
  const further = progress(record.summary) > progress(stored);
  cohorts.countAgain(further ? stored.cohort : cohort);
  if (!further) return false;
  totals.count(stored.segment, stored, -1);
  await session.run(`DELETE ${same}`, key);
  await insert(session, "records", [valuesOf(record.summary, record, cohort)]);
  return true;
}

function progress(summary: RecordSummary): number {
  return summary.steps + (outcomeOf(summary) === "unfinished" ? 0 : 0.5);
}

/** The newest segment stays even when it alone is over the cap. */
async function dropOldest(session: Session, newest: Segment, cap: number): Promise<void> {
  const firstByte = Math.min(newest.first_byte, Math.ceil(newest.first_byte + newest.bytes - cap));
  if (firstByte <= 0) return;
  const [kept = newest] = await session.all<Segment>(
    "SELECT * FROM record_segments WHERE first_byte >= ? ORDER BY segment LIMIT 1",
    [firstByte],
  );
  if (!(await session.run("DELETE FROM record_segments WHERE segment < ?", [kept.segment]))) return;
  await session.run("DELETE FROM records WHERE segment < ?", [kept.segment]);
  await session.run("DELETE FROM record_totals WHERE segment < ?", [kept.segment]);
  await session.run("DELETE FROM record_blocks WHERE block < ?", [kept.first_block]);
  await dropLargeTexts(session, kept.segment);
  await dropCohorts(session, kept.first_block);
}
