// Adds up records by their kind and along time. Segments are in the order of arrival, and a timeline is in the
// order of starting. So a segment's totals serve only when all of it falls in one point, and any other is read.

import type { RecordFilter, RecordTotals, SummarizeRecordsResponse } from "../../../proto/calls.js";
import type { Session } from "../database.js";
import { everyMatch, hasLabels, labelKeys } from "../runs/matching.js";
import type { Found } from "../store.js";
import { both, type Condition, conditionOf } from "./rows.js";
import { AS_TOTALS, addTo, FIGURES, type Figures, noFigures, SUMS } from "./totals.js";

type SegmentFigures = Figures & { readonly segment: number };
/** When a segment's last episode started, and when a few others did. */
type Starts = { readonly latest: number; readonly sample: readonly number[] };

/** With fewer segments than this, a timeline is drawn from single records. */
const FEW_SEGMENTS = 16;
const SAMPLE = 8;

export class Summaries {
  /** Of closed segments, which gain no record. */
  readonly #starts = new Map<number, Starts>();

  async of(session: Session, filter: RecordFilter, points: number): Promise<Found<SummarizeRecordsResponse>> {
    const labels = labelKeys(filter.labels);
    const { sql, values } = labels.length > 0 ? await everyMatch(session, filter) : conditionOf(filter);
    const matching =
      labels.length > 0
        ? `FROM (${AS_TOTALS} WHERE ${sql}) AS labelled`
        : `FROM record_totals WHERE ${sql} AND episodes > 0`;
    const groups = await session.all<RecordTotals>(
      `SELECT env, family, role, mode, ${SUMS} ${matching}
       GROUP BY env, family, role, mode ORDER BY env, family, role, mode`,
      values,
    );
    const segments = await session.all<SegmentFigures>(
      `SELECT segment, ${SUMS} ${matching} GROUP BY segment ORDER BY segment`,
      values,
    );
    const condition = both(hasLabels(labels, "records"), conditionOf(filter));
    let timeline: Figures[];
    if (points === 1) timeline = joined(segments, 1);
    else if (segments.length < FEW_SEGMENTS) timeline = await ofRecords(session, segments, condition, points);
    else timeline = await this.#ofSegments(session, segments, condition, points);
    return {
      groups,
      timeline: timeline.map((point) => ({ env: "", family: "", role: "", mode: "", ...point })),
    };
  }

  async #ofSegments(session: Session, segments: SegmentFigures[], condition: Condition, points: number) {
    const known = await this.#withStarts(session, segments);
    const edges = edgesOf(known, Math.min(points, segments.length));
    const timeline = Array.from({ length: edges.length + 1 }, noFigures);
    for (const segment of known) {
      const [first, last] = [pointAt(edges, segment.started_at), pointAt(edges, segment.latest)];
      // What falls in its first point or its last is added up by the engine.
      const spans =
        first === last
          ? [segment]
          : await session.all<Figures>(
              `SELECT ${SUMS} FROM (${AS_TOTALS} WHERE segment = ? AND ${condition.sql}) AS part
               GROUP BY CASE WHEN started_at < ? THEN -1 WHEN started_at >= ? THEN -2 ELSE started_at END`,
              [segment.segment, ...condition.values, edges[first] as number, edges[last - 1] as number],
            );
      for (const span of spans) addTo(timeline[pointAt(edges, span.started_at)] as Figures, span);
    }
    return timeline.filter(({ episodes }) => episodes > 0);
  }

  async #withStarts(session: Session, segments: SegmentFigures[]): Promise<(Starts & SegmentFigures)[]> {
    const [{ oldest = 0, newest = 0 } = {}] = await session.all<{ oldest?: number; newest?: number }>(
      "SELECT min(segment) AS oldest, max(segment) AS newest FROM record_segments",
    );
    for (const segment of this.#starts.keys()) if (segment < oldest) this.#starts.delete(segment);
    const known = [];
    for (const figures of segments) {
      const starts = this.#starts.get(figures.segment) ?? (await startsOf(session, figures.segment));
      if (figures.segment < newest) this.#starts.set(figures.segment, starts);
      known.push({ ...figures, ...starts });
    }
    return known;
  }
}

async function startsOf(session: Session, segment: number): Promise<Starts> {
  // `+ 0` keeps the planner from walking the whole table by time.
  const rows = await session.all<{ started_at: number; latest: number }>(
    `SELECT started_at, (SELECT max(started_at + 0) FROM records WHERE segment = ?) AS latest
     FROM records WHERE segment = ? ORDER BY episode_id LIMIT ${SAMPLE}`,
    [segment, segment],
  );
  return { latest: rows[0]?.latest ?? 0, sample: rows.map((row) => row.started_at) };
}

/** The times at which a new point begins. They come from samples, so points hold about as many episodes each. */
function edgesOf(segments: readonly (Starts & Figures)[], points: number): number[] {
  const samples = segments
    .flatMap(({ sample, episodes }) => sample.map((time) => ({ time, weight: episodes / sample.length })))
    .sort((a, b) => a.time - b.time);
  const share = segments.reduce((sum, { episodes }) => sum + episodes, 0) / points;
  const edges: number[] = [];
  let before = 0;
  for (const { time, weight } of samples) {
    if (before >= (edges.length + 1) * share && edges.length + 1 < points) edges.push(time);
    before += weight;
  }
  return edges;
}

function pointAt(edges: readonly number[], time: number): number {
  return edges.findLastIndex((edge) => edge <= time) + 1;
}

async function ofRecords(session: Session, segments: SegmentFigures[], condition: Condition, points: number) {
  const records: Figures[][] = [];
  for (const { segment } of segments) {
    const sql = `SELECT started_at, ${FIGURES.join(", ")}
      FROM (${AS_TOTALS} WHERE segment = ? AND ${condition.sql}) AS part`;
    records.push(await session.all<Figures>(sql, [segment, ...condition.values]));
  }
  return joined(
    records.flat().sort((a, b) => a.started_at - b.started_at),
    points,
  );
}

/** Joins neighbours until `points` are left. */
function joined(spans: readonly Figures[], points: number): Figures[] {
  const timeline = Array.from({ length: Math.min(points, spans.length) }, noFigures);
  for (const [index, span] of spans.entries())
    addTo(timeline[Math.floor((index * timeline.length) / spans.length)] as Figures, span);
  return timeline;
}
