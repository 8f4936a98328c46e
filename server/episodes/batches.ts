// Serves the batch calls. Each episode of a batch is played as its own request would be, and fails alone.

import { andThen } from "../../envs/core/and-then.js";
import type { Awaitable } from "../../envs/core/environment.js";
import { GymError } from "../../envs/core/errors.js";
import { validate } from "../../envs/core/validate.js";
import type { Caller } from "../../envs/sandbox/sandbox.js";
import type { CallName, GradeItem, GradeResult, Move, ResetRequest } from "../../proto/calls.js";
import type {
  GradeManyRequest,
  Moves,
  Outcomes,
  ResetManyRequest,
  ResetManyResponse,
  StepManyRequest,
} from "../../proto/columns.js";
import type { Ledger } from "../ledger.js";
import type { Limits } from "../limits.js";
import { GRADE_ITEM, isReadObject, MOVE, SETTING } from "../requests.js";
import { BatchScheduler } from "./batch-scheduler.js";
import type { Opening } from "./history.js";
import { heapSize } from "./json-size.js";
import { openingText } from "./recording/record-text.js";
import { type EpisodeService, type Played, sent } from "./service.js";

export class Batches {
  readonly #episodes: EpisodeService;
  readonly #ledger: Ledger;
  readonly #limits: Limits;
  readonly #scheduler = new BatchScheduler();

  constructor(episodes: EpisodeService, limits: Limits, ledger: Ledger) {
    this.#episodes = episodes;
    this.#limits = limits;
    this.#ledger = ledger;
  }

  reset(request: ResetManyRequest, caller?: Caller): Awaitable<ResetManyResponse> {
    checkRepeats(request, this.#limits);
    this.#ledger.count("reset", request.episode_ids.length);
    const [resetAt, reset] = [resetsOf(request), this.#episodes.resetter(caller)];
    const openings = request.episode_ids.map((_, place) => this.#alone("reset", () => reset(resetAt(place))));
    return andThen(this.#whileLeased(caller, all(openings)), resetResponse);
  }

  step({ episode_ids, indexes, moves }: StepManyRequest, caller?: Caller): Awaitable<Outcomes> {
    this.#ledger.count("step", episode_ids.length);
    const played = episode_ids.map((id, place) =>
      this.#alone("step", () => this.#episodes.play(id, indexes?.[place], moveAt(moves, place), caller)),
    );
    return andThen(this.#whileLeased(caller, all(played)), outcomesOf);
  }

  close(ids: readonly string[]): Awaitable<Record<string, never>> {
    this.#ledger.count("close", ids.length);
    return andThen(all(ids.map((id) => this.#episodes.close(id))), () => ({}));
  }

  async grade({ resets, moves }: GradeManyRequest, caller?: Caller): Promise<Outcomes> {
    checkRepeats(resets, this.#limits);
    this.#ledger.count("grade", 1);
    const [resetAt, grade] = [resetsOf(resets), this.#episodes.grader(caller)];
    const work = (place: number): Awaitable<Played | GymError> =>
      this.#alone("grade", () => grade(resetAt(place), moveAt(moves, place)));
    return outcomesOf(await this.#scheduler.map([...resets.episode_ids.keys()], work));
  }

  /** `Grade`, which has a message for each episode. */
  async gradeItems(items: readonly GradeItem[], caller?: Caller): Promise<GradeResult[]> {
    const grade = this.#episodes.grader(caller);
    const results = await this.#scheduler.map(items, (given) =>
      this.#alone("grade", () => {
        const item = validate(GRADE_ITEM, given, "INVALID_REQUEST", "grade item");
        return grade(item.reset, item);
      }),
    );
    return results.map((result) =>
      result instanceof GymError ? { error: result.toBody() } : { outcome: result.outcome },
    );
  }

  #whileLeased<T>(caller: Caller | undefined, work: Awaitable<T>): Awaitable<T> {
    return work instanceof Promise ? this.#episodes.held.whileWaiting(caller, work) : work;
  }

  #alone<T>(call: CallName, work: () => Awaitable<T>): Awaitable<T | GymError> {
    try {
      const result = work();
      if (!(result instanceof Promise)) return result;
      return this.#ledger.pending(result).catch((error) => this.#ledger.failed(error, call));
    } catch (error) {
      return this.#ledger.failed(error, call);
    }
  }
}

function all<T>(results: Awaitable<T>[]): Awaitable<T[]> {
  return results.some((result) => result instanceof Promise) ? Promise.all(results) : (results as T[]);
}

/** Each episode's specification and record repeat its setting, so a small request could fill the heap. */
function checkRepeats({ episode_ids, settings, setting_indexes }: ResetManyRequest, limits: Limits): void {
  const repeats = new Map<number, number>();
  for (const place of episode_ids.keys()) {
    const index = setting_indexes?.[place] ?? 0;
    repeats.set(index, (repeats.get(index) ?? -1) + 1);
  }
  let total = 0;
  for (const [index, count] of repeats)
    if (count > 0) total += count * sizeOfSetting(settings[index], limits);
  if (total <= limits.frame_bytes) return;
  throw new GymError(
    "TOO_LARGE",
    `the episodes of this batch repeat ${total} bytes of settings; the limit is ${limits.frame_bytes} (--frame-bytes); send fewer at a time`,
  );
}

function sizeOfSetting(setting: unknown, { json_depth }: Limits): number {
  try {
    return heapSize(setting, json_depth + 1, "setting");
  } catch {
    // Its own episodes fail when they start.
    return 0;
  }
}

/** Gives each episode's own request. A setting is checked when its first episode starts. */
function resetsOf(request: ResetManyRequest): (place: number) => ResetRequest {
  const checked: ResetRequest[] = [];
  return (place) => {
    const index = request.setting_indexes?.[place] ?? 0;
    checked[index] ??= validate(SETTING, request.settings[index], "INVALID_REQUEST", `setting ${index}`);
    const { env, options, started_at, notes, labels, pins } = checked[index];
    const [seed, episode_id] = [request.seeds[place], request.episode_ids[place]];
    return { env, seed, options, episode_id, started_at, notes, labels, pins };
  };
}

function moveAt({ texts, actions, extras }: Moves, place: number): Move {
  const action = actions?.[place] ?? undefined;
  const move = action === undefined ? { text: texts?.[place] } : { action };
  const extra = extras?.[place];
  if (extra === undefined && (action === undefined || isReadObject(action))) return move;
  return validate(MOVE, { ...extra, ...move }, "INVALID_REQUEST", "move");
}

function resetResponse(openings: readonly (Opening | GymError)[]): ResetManyResponse {
  const specs: string[] = [];
  let last = "";
  const played = openings.map((opening) => {
    if (opening instanceof GymError) {
      specs.push("");
      return opening;
    }
    const { spec, details } = openingText(opening);
    specs.push(spec === last ? "" : spec);
    last = spec;
    return sent({ outcome: opening.outcome, details }, opening.embedded);
  });
  return { outcomes: outcomesOf(played), specs };
}

function outcomesOf(results: readonly (Played | GymError)[]): Outcomes {
  const columns: { [Name in keyof Outcomes]: Outcomes[Name][number][] } = {
    prompts: [],
    rewards: [],
    scores: [],
    terminated: [],
    truncated: [],
    details: [],
    failures: [],
  };
  for (const result of results) {
    const failed = result instanceof GymError;
    if (failed) columns.failures.push({ place: columns.prompts.length, error: result.toBody() });
    const played = failed ? undefined : result;
    const outcome = played?.outcome;
    columns.prompts.push(outcome?.observation.prompt ?? "");
    columns.rewards.push(outcome?.reward ?? 0);
    columns.scores.push(outcome?.score ?? 0);
    columns.terminated.push(outcome?.terminated ?? false);
    columns.truncated.push(outcome?.truncated ?? false);
    columns.details.push(played?.details ?? "");
  }
  return columns;
}
