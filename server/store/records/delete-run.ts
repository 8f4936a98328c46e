// Deletes a run a segment at a time, so that other runs go on being written, and a nearly full disk is room enough.

import { type Database, runsOf, type Session, slots } from "../database.js";
import { BLOCK_SLOTS, deleteCohorts } from "../runs/cohorts.js";
import { labelKeys } from "../runs/matching.js";
import { reopenStep } from "../runs/steps.js";
import type { Segment } from "./append.js";
import { pack, ROW_BYTES, readBlock } from "./blocks.js";
import { digestsIn, largeBytes, releaseLargeTexts } from "./large-texts.js";
import { asJson } from "./raw-text.js";
import type { RecordRow } from "./rows.js";
import { TotalsChange } from "./totals.js";

/** How many blocks' cohorts go at a time, where the cap has dropped their segments. */
const DROPPED_BLOCKS = 128;
const NEWLINE = Buffer.from("\n");

/** Gives how many records it deleted. When it stops midway, the run is whole but for its oldest part. */
export async function deleteRun(database: Database, run: string): Promise<number> {
  for (let deleted = 0; ; ) {
    const records = await database.write(async (session) => {
      await session.takeTurn("append");
      return deleteOldestPart(session, run);
    });
    if (records === undefined) return deleted;
    deleted += records;
  }
}

/** Gives nothing once the run is gone. */
async function deleteOldestPart(session: Session, run: string): Promise<number | undefined> {
  const label = labelKeys({ run });
  const [oldest] = await session.all<{ cohort: number }>(
    "SELECT cohort FROM record_labels WHERE label = ? ORDER BY cohort LIMIT 1",
    label,
  );
  if (!oldest) return void (await forget(session, run));
  const block = Math.floor(oldest.cohort / BLOCK_SLOTS);
  const [next] = await session.all<Segment>(
    "SELECT * FROM record_segments WHERE first_block + blocks > ? ORDER BY segment LIMIT 1",
    [block],
  );
  // The newest segment is never dropped.
  const segment = next as Segment;
  const isKept = segment.first_block <= block;
  const end = isKept
    ? segment.first_block + segment.blocks
    : Math.min(segment.first_block, block + DROPPED_BLOCKS);
  const cohorts = await session.all<{ cohort: number; step: string }>(
    `SELECT cohort, step FROM record_cohorts
     WHERE cohort IN (SELECT cohort FROM record_labels WHERE label = ? AND cohort < ?)`,
    [...label, end * BLOCK_SLOTS],
  );
  const numbers = cohorts.map(({ cohort }) => cohort);
  let records = 0;
  for (const part of runsOf(numbers)) {
    records += await session.run(
      `DELETE FROM records WHERE cohort > 0 AND cohort IN ${slots(1, part.length)}`,
      part,
    );
  }
  await deleteCohorts(session, numbers);
  for (const step of new Set(cohorts.map((cohort) => cohort.step))) await reopenStep(session, { run, step });
  if (isKept) await shrink(session, segment);
  return records;
}

/** Leaves a segment only the lines, large texts and totals of the rows that it still has. */
async function shrink(session: Session, { segment, first_block, blocks }: Segment): Promise<void> {
  const rows = await session.all<RecordRow>("SELECT * FROM records WHERE segment = ?", [segment]);
  const totals = new TotalsChange();
  const slotsOf = new Map<number, Set<number>>();
  for (const row of rows) {
    totals.count(segment, row, 1);
    slotsOf.set(row.block, (slotsOf.get(row.block) ?? new Set<number>()).add(row.slot));
  }
  await session.run("DELETE FROM record_totals WHERE segment = ?", [segment]);
  await totals.save(session);

  const end = first_block + blocks;
  const uses: [string, number][] = [];
  let bytes = rows.length * ROW_BYTES;
  for (let block = first_block; block < end; block++) {
    const kept = slotsOf.get(block);
    if (!kept) {
      await session.run("DELETE FROM record_blocks WHERE block = ?", [block]);
      continue;
    }
    const lines = await readBlock(session, block);
    const own = lines.filter((_, slot) => kept.has(slot));
    for (const line of own) bytes += line.length + 1;
    for (const digest of new Set(own.flatMap((line) => digestsIn(asJson(line.toString())))))
      uses.push([digest, block]);
    if (own.length === lines.length) continue;
    // An empty line keeps the others in their slots.
    const text = Buffer.concat(lines.flatMap((line, slot) => (kept.has(slot) ? [line, NEWLINE] : [NEWLINE])));
    await session.run("UPDATE record_blocks SET lines = ? WHERE block = ?", [await pack(text), block]);
  }
  await releaseLargeTexts(session, first_block, end, uses);
  bytes += await largeBytes(session, first_block, end);
  await session.run("UPDATE record_segments SET bytes = ? WHERE segment = ?", [bytes, segment]);
}

async function forget(session: Session, run: string): Promise<void> {
  for (const table of ["record_steps", "record_open_steps", "record_losses"]) {
    await session.run(`DELETE FROM ${table} WHERE run = ?`, [run]);
  }
  // What was deleted no longer counts towards the cap.
  await session.script(
    `UPDATE record_segments SET first_byte = sums.first_byte
     FROM (SELECT segment, sum(bytes) OVER (ORDER BY segment) - bytes AS first_byte FROM record_segments) AS sums
     WHERE record_segments.segment = sums.segment`,
  );
}
