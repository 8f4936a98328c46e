import type { EpisodeRecord, Spec } from "../../proto/record.js";

/** Writes records as JSON. Episodes that share a reset, as a group's rollouts do, share the text of it. */
export class RecordLines {
  #spec: Spec | undefined;
  #opening = "";

  of(record: EpisodeRecord): string {
    const { format, release, episode_id, started_at, notes, labels, steps, status, score } = record;
    if (record.spec !== this.#spec) {
      const { spec, embedded, observation, metadata } = record;
      this.#opening = JSON.stringify({ spec, embedded, observation, metadata }).slice(1, -1);
      this.#spec = spec;
    }
    const head = JSON.stringify({ format, release, episode_id, started_at, notes, labels }).slice(0, -1);
    return `${head},${this.#opening},${JSON.stringify({ steps, status, score, return: record.return }).slice(1)}`;
  }
}
