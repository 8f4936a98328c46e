import type { Environment, ExternalVerdict } from "../../envs/core/environment.js";
import { GymError } from "../../envs/core/errors.js";
import type { Json, JsonObject } from "../../envs/core/json.js";
import type { RequestOf, ResponseOf } from "../../proto/calls.js";
import type { EpisodeRecord, RecordedStep } from "../../proto/record.js";
import { checkedOptions, Episode, open, type Runtime, type Turn } from "../episodes/episode.js";
import type { Registry } from "../episodes/registry.js";
import { cannot, type Reset, rulesFor } from "./same-task.js";
import { SELFEVO_RULES } from "./selfevo.js";

/** Plays a record's actions on its own task under other rules, until either they or the episode end. */
export async function regrade(
  registry: Registry,
  runtime: Runtime,
  request: RequestOf<"regrade">,
): Promise<ResponseOf<"regrade">> {
  const { record } = request;
  const from = registry.find(record.spec.env);
  const to = request.env ? registry.find(request.env) : from;
  if (to.name !== from.name) throw cannot(`it is a record of ${from.name}, not of ${to.name}`);
  const reset: Reset = async (environment: Environment, options: JsonObject) =>
    open(environment, runtime, record.spec.seed, checkedOptions(environment, options), record.embedded);
  const identity = { id: record.episode_id, startedAt: record.started_at };
  const rules = from.name === "selfevo" ? SELFEVO_RULES : rulesFor(from);
  const episode = new Episode(identity, await rules.reopen({ record, from, to, reset }, request));
  const verdicts = record.steps.some((step) => step.external_verdict)
    ? await verdictsByAnswer(new Episode(identity, await reset(from, record.spec.options)), record)
    : new Map<string, ExternalVerdict>();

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
async function verdictsByAnswer(
  original: Episode,
  record: EpisodeRecord,
): Promise<Map<string, ExternalVerdict>> {
  const verdicts = new Map<string, ExternalVerdict>();
  for (const step of record.steps) {
    if (original.status !== "open") break;
    await play(original, step, (answer) => {
      if (step.external_verdict) verdicts.set(answer, step.external_verdict);
      return step.external_verdict;
    });
  }
  return verdicts;
}

async function play(
  episode: Episode,
  { action, embedded }: RecordedStep,
  verdictOn: (answer: string) => ExternalVerdict | undefined,
): Promise<Turn> {
  const attempt = async (verdict?: ExternalVerdict): Promise<Turn> => {
    try {
      return await episode.next({ action, verdict }, embedded);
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
