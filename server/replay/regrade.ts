import type { ExternalVerdict } from "../../envs/core/environment.js";
import { GymError } from "../../envs/core/errors.js";
import type { Json } from "../../envs/core/json.js";
import { Live } from "../../envs/core/live/live.js";
import type { RequestOf, ResponseOf } from "../../proto/calls.js";
import type { EpisodeRecord, RecordedStep } from "../../proto/record.js";
import { Episode, type Runtime } from "../episodes/episode.js";
import type { Opening, Turn } from "../episodes/history.js";
import type { Registry } from "../episodes/registry.js";
import { cannot, type Subject } from "./rules.js";
import { subjectOf, withWriter } from "./subject.js";

type Verdicts = Map<string, ExternalVerdict>;

/** Plays a record's actions on its own task under other rules, until either they or the episode end. */
export async function regrade(
  registry: Registry,
  runtime: Runtime,
  request: RequestOf<"regrade">,
): Promise<ResponseOf<"regrade">> {
  const { record } = request;
  const from = registry.successorOf(record.spec.env) ?? registry.find(record.spec.env);
  const to = request.env ? registry.find(request.env) : from;
  if (to.name !== from.name) throw cannot(`it is a record of ${from.name}, not of ${to.name}`);
  try {
    const subject = subjectOf(record, to, runtime);
    const opening = await subject.rules.reopen(subject, request);
    const isJudged = record.steps.some((step) => step.external_verdict);
    const verdicts = isJudged ? await verdictsByAnswer(subjectOf(record, from, runtime)) : new Map();
    return await withEpisode(record, opening, (episode) => playAll(subject, episode, verdicts));
  } catch (error) {
    throw withWriter(error, record, from);
  }
}

async function playAll(
  { record, rules }: Subject,
  episode: Episode,
  verdicts: Verdicts,
): Promise<ResponseOf<"regrade">> {
  let verdict: Json | undefined;
  for (const [index, step] of record.steps.entries()) {
    if (episode.status !== "open") break;
    const before = record.steps[index - 1];
    if (before && !rules.showsTheSame(before.observation, episode.outcomeAfter(index).observation)) {
      throw cannot(`step ${index} now gets another reply, which the later actions do not answer`);
    }
    const turn = await play(episode, step, (answer) => verdicts.get(answer));
    verdict = turn.outcome.metadata.verdict ?? verdict;
  }
  const { status, turns, score, totalReward } = episode;
  return { status, steps: turns.length, score, total_reward: totalReward, verdict };
}

/** A caller's verdict holds only for the answer that the caller was shown, which the record does not keep. */
async function verdictsByAnswer({ record, rules, reset }: Subject): Promise<Verdicts> {
  const verdicts: Verdicts = new Map();
  const answerIn = rules.answerReader?.(record);
  if (answerIn) {
    for (const step of record.steps) {
      const answer = answerIn(step);
      if (answer !== undefined && step.external_verdict) verdicts.set(answer, step.external_verdict);
    }
    return verdicts;
  }
  await withEpisode(record, await reset(record.spec.options), async (original) => {
    for (const step of record.steps) {
      if (original.status !== "open") break;
      await play(original, step, (answer) => {
        if (step.external_verdict) verdicts.set(answer, step.external_verdict);
        return step.external_verdict;
      });
    }
  });
  return verdicts;
}

async function withEpisode<T>(
  record: EpisodeRecord,
  opening: Opening,
  use: (episode: Episode) => Promise<T>,
): Promise<T> {
  const episode = new Episode({ id: record.episode_id, startedAt: record.started_at }, opening, new Live());
  try {
    return await use(episode);
  } finally {
    await episode.live.release();
  }
}

async function play(
  episode: Episode,
  { action, embedded, tokens }: RecordedStep,
  verdictOn: (answer: string) => ExternalVerdict | undefined,
): Promise<Turn> {
  const attempt = async (verdict?: ExternalVerdict): Promise<Turn> => {
    try {
      return await episode.next({ action, verdict, tokens }, embedded);
    } catch (caught) {
      const { code, details } = GymError.from(caught);
      const step = `step ${episode.turns.length + 1}`;
      if (code === "TOOL_RESULT_NEEDED") throw cannot(`${step} now makes a call that your tool never ran`);
      if (code !== "VERDICT_NEEDED" || verdict) throw caught;
      const known = verdictOn(String(details?.answer));
      if (!known) throw cannot(`${step} now gives an answer that your grader never judged`);
      return attempt(known);
    }
  };
  const turn = await attempt();
  episode.turns.add(episode.kept(turn));
  return turn;
}
