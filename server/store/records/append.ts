// Records are kept in segments, in the order of their arrival. Ids are indexed within a segment, so an
// append touches only the newest pages however large the table is, and the cap drops whole segments.

import type { RecordSummary } from "../../../proto/record.js";
import { sizeText } from "../../../proto/store.js";
import { type Database, insert, runsOf, type Session, type Space } from "../database.js";
import { storeFault } from "../faults.js";
import { addCohorts, BLOCK_SLOTS, CohortsChange } from "../runs/cohorts.js";
import type { Tally } from "../runs/tallies.js";
import type { Batch } from "./batch.js";
import { type Block, packBlocks, ROW_BYTES } from "./blocks.js";
import { keepLargeTexts, releaseLargeTexts, textsOf } from "./large-texts.js";
import { countDropped, countLosses } from "./losses.js";
import { outcomeOf, type Place, type RecordRow, type StoredSummary, valuesOf } from "./rows.js";
import { TotalsChange } from "./totals.js";

export type Segment = Record<
  "segment" | "first_block" | "blocks" | "first_byte" | "bytes" | "records",
  number
>;
type Placed = Place & { readonly summary: StoredSummary };
type Changes = { readonly totals: TotalsChange; readonly cohorts: CohortsChange };

const SEGMENT_RECORDS = 1024;
/** A segment is closed once it fills this share of the size cap. */
const SEGMENT_SHARE = 1 / 64;

export async function append(database: Database, batch: Batch, cap: number): Promise<Space> {
  const blocks = await packBlocks(batch, cap * SEGMENT_SHARE);
  const rows = batch.ends.length * ROW_BYTES;
  const space = await roomFor(
    database,
    blocks.reduce((sum, { packed }) => sum + packed.length, rows),
  );
  await database.write(async (session) => {
    await session.takeTurn("append");
    const { placed, newest } = await addBlocks(session, blocks, batch.large, cap * SEGMENT_SHARE);
    await addRows(session, placed);
    await dropOldest(session, newest, cap);
  });
  return space;
}

/** Throws when `bytes` more would take the disk's reserve. They are written twice, first to the log. */
export async function roomFor(database: Database, bytes: number): Promise<Space> {
  const space = await database.space();
  const { free_bytes = Infinity, reserve = 0 } = space;
  if (free_bytes - 2 * bytes >= reserve) return space;
  const cause = `its disk has ${sizeText(free_bytes)} free, and records leave ${sizeText(reserve)} to others`;
  throw storeFault("full", database.name, cause);
}

/** The cohorts of lost records take their numbers from blocks that have no lines. */
export function appendLost(database: Database, tallies: readonly Tally[]): Promise<void> {
  return database.write(async (session) => {
    await session.takeTurn("append");
    const newest = await newestSegment(session);
    const first = (newest.first_block + newest.blocks) * BLOCK_SLOTS;
    const cohorts = tallies.flatMap(({ labels, ...tally }, place) =>
      labels ? { ...tally, labels, number: first + place, dropped: tally.sums.episodes } : [],
    );
    await saveSegment(session, {
      ...newest,
      blocks: newest.blocks + Math.ceil(tallies.length / BLOCK_SLOTS),
    });
    await addCohorts(session, cohorts);
    await countLosses(
      session,
      tallies.map((tally) => ({ ...tally, run: tally.labels?.run ?? "", records: tally.sums.episodes })),
    );
  });
}

async function newestSegment(session: Session): Promise<Segment> {
  const [last] = await session.all<Segment>("SELECT * FROM record_segments ORDER BY segment DESC LIMIT 1");
  return last ?? { segment: 1, first_block: 1, blocks: 0, first_byte: 0, bytes: 0, records: 0 };
}

async function saveSegment(session: Session, saved: Segment): Promise<void> {
  const { segment, first_block, blocks, first_byte, bytes, records } = saved;
  await insert(
    session,
    "record_segments",
    [[segment, first_block, blocks, first_byte, bytes, records]],
    "ON CONFLICT (segment) DO UPDATE SET blocks = excluded.blocks, bytes = excluded.bytes, records = excluded.records",
  );
}

async function addBlocks(
  session: Session,
  blocks: readonly Block[],
  large: Batch["large"],
  segmentBytes: number,
) {
  let newest = await newestSegment(session);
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
    newest.bytes += bytes + (await keepLargeTexts(session, texts, block, newest.first_block));
    newest.records += summaries.length;
    changed.add(newest);
    await insert(session, "record_blocks", [[block, packed]]);
    for (const [slot, summary] of summaries.entries())
      placed.push({ summary, segment: newest.segment, block, slot });
  }
  for (const segment of changed) await saveSegment(session, segment);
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
  const gone = await session.all<Segment>(
    "DELETE FROM record_segments WHERE segment < ? RETURNING first_block",
    [kept.segment],
  );
  if (gone.length === 0) return;
  await countDropped(
    session,
    gone.reduce((least, one) => Math.min(least, one.first_block), Infinity),
    kept,
  );
  await session.run("DELETE FROM records WHERE segment < ?", [kept.segment]);
  await session.run("DELETE FROM record_totals WHERE segment < ?", [kept.segment]);
  await session.run("DELETE FROM record_blocks WHERE block < ?", [kept.first_block]);
  await releaseLargeTexts(session, 0, kept.first_block);
}
