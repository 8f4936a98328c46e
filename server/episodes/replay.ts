import { GymError } from "../../envs/core/errors.js";
import { type Difference, differences } from "../../envs/core/json.js";
import type { ReplayResponse } from "../../proto/calls.js";
import type { EpisodeRecord } from "../../proto/record.js";
import { checkedOptions, Episode, open, outcomeIn, type Runtime } from "./episode.js";
import type { Registry } from "./registry.js";

/** Plays a record's actions again, and reports the first step that gives something else. */
export async function replay(
  registry: Registry,
  runtime: Runtime,
  record: EpisodeRecord,
): Promise<ReplayResponse> {
  const { env, seed, options } = record.spec;
  const environment = registry.find(env);
  const opening = await open(
    environment,
    runtime,
    seed,
    checkedOptions(environment, options),
    record.embedded,
  );
  const episode = new Episode({ id: record.episode_id, startedAt: record.started_at }, opening);
  const spec_differences = differences(record.spec, opening.spec);
  const differsAt = (step: number, found: Difference[]): ReplayResponse => ({
    confirmed: false,
    step,
    differences: found,
    spec_differences,
  });

  const { observation, metadata } = opening.outcome;
  const atReset = differences(
    { observation: record.observation, metadata: record.metadata },
    { observation, metadata },
  );
  if (atReset.length > 0) return differsAt(0, atReset);

  for (const [index, step] of record.steps.entries()) {
    let found: Difference[];
    try {
      const turn = await episode.next({ action: step.action, verdict: step.external_verdict }, step.embedded);
      episode.turns.add(episode.kept(turn));
      found = differences(outcomeIn(step), turn.outcome);
    } catch (caught) {
      const error = GymError.from(caught);
      if (error.retryable) throw error;
      found = [{ path: "error", expected: null, actual: `${error.code}: ${error.message}` }];
    }
    if (found.length > 0) return differsAt(index + 1, found);
  }

  const closed = episode.status === "open" && record.status === "closed";
  const totals = differences(
    { status: record.status, score: record.score, return: record.return },
    { status: closed ? "closed" : episode.status, score: episode.score, return: episode.totalReward },
  );
  if (totals.length > 0) return differsAt(record.steps.length, totals);
  return { confirmed: true, differences: [], spec_differences };
}
