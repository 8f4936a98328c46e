import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { EpisodeRecord } from "../../../proto/record.js";
import type { Client } from "../../typescript/index.js";
import type { Case } from "../bench/cases.js";
import { appendRecord, FILES, readResults } from "../bench/folder.js";
import { playJobs, slotOf } from "../bench/play-jobs.js";
import { type Loss, type Result, resultOf, slotKey } from "../bench/result.js";
import { type Journal, versionId } from "./journal.js";
import type { ImproveSettings, Stage, Version } from "./settings.js";

export type Played = {
  readonly records: EpisodeRecord[];
  readonly results: Result[];
  readonly losses: Loss[];
};

/** Keeps each version in a folder of its own, and plays it. */
export class Versions {
  /** How many episodes have been asked for. */
  episodes = 0;
  readonly #client: Client;
  readonly #settings: ImproveSettings;
  readonly #journal: Journal;
  #count = 0;

  constructor(client: Client, settings: ImproveSettings, journal: Journal) {
    this.#client = client;
    this.#settings = settings;
    this.#journal = journal;
  }

  async add(text: string, diagnosis?: string): Promise<Version> {
    const { folder } = this.#settings;
    const id = versionId(folder, this.#count++);
    const file = join(folder, id, "AGENTS.md");
    if (!existsSync(file)) {
      await mkdir(join(folder, id), { recursive: true });
      if (diagnosis !== undefined) await writeFile(join(folder, id, "diagnosis.md"), `${diagnosis}\n`);
      await writeFile(file, text);
    }
    return { id, text, file };
  }

  /** Plays the episodes that the version's records lack. */
  async play(version: Version, stage: Stage, cases: readonly Case[], runs: number): Promise<Played> {
    const { agentFor, concurrency, signal, onEvent } = this.#settings;
    const folder = join(this.#settings.folder, version.id);
    const agent = { ...agentFor(version.text), label: version.id };
    const jobs = cases.flatMap((task) => Array.from({ length: runs }, (_, run) => ({ ...task, agent, run })));
    const stored = await storedRecords(folder);
    const scored = (): EpisodeRecord[] => jobs.flatMap((job) => stored.get(slotKey(slotOf(job))) ?? []);
    this.episodes += jobs.length;
    // Later decisions rest on this stage as it ended, so its lost episodes are not played by a later start.
    const losses = await this.#journal.once(`play/${version.id}/${cases[0]?.seed}`, async () => {
      const lost: Loss[] = [];
      await playJobs(
        this.#client,
        jobs.filter((job) => !stored.has(slotKey(slotOf(job)))),
        {
          concurrency,
          signal,
          onRecord(record) {
            appendRecord(folder, record);
            stored.set(slotKey(resultOf(record)), record);
          },
          onLoss: (loss) => lost.push(loss),
        },
      );
      if (scored().length === 0)
        throw new Error(`Every episode of ${version.id} was lost. ${lost[0]?.message}`);
      return lost;
    });
    const records = scored();
    const results = records.map(resultOf).sort((a, b) => a.seed - b.seed || a.run - b.run);
    onEvent?.({ kind: "evaluated", version, stage, results, losses });
    return { records, results, losses };
  }
}

async function storedRecords(folder: string): Promise<Map<string, EpisodeRecord>> {
  // This checks each line, and removes a last one that a kill left unfinished.
  const slots = (await readResults(folder)).map(slotKey);
  const lines = slots.length > 0 ? (await readFile(join(folder, FILES.records), "utf8")).split("\n") : [];
  return new Map(slots.map((slot, place) => [slot, JSON.parse(lines[place] ?? "")]));
}
