import { randomBytes } from "node:crypto";
import { andThen } from "../../envs/core/and-then.js";
import type { Awaitable } from "../../envs/core/environment.js";
import { GymError } from "../../envs/core/errors.js";
import type {
  ForkRequest,
  GradeItem,
  Move,
  ResetRequest,
  ResetResponse,
  ResponseOf,
  StateResponse,
  StepRequest,
} from "../../proto/calls.js";
import type { EpisodeRecord, Outcome } from "../../proto/record.js";
import type { Limits } from "../limits.js";
import {
  type Action,
  Episode,
  type Identity,
  type Opening,
  open,
  type Runtime,
  stateSize,
} from "./episode.js";
import { EpisodeQueue } from "./episode-queue.js";
import { checkedSize } from "./json-size.js";
import { type Lease, OpenEpisodes } from "./open-episodes.js";
import type { Recorder } from "./recorder.js";
import type { Registry } from "./registry.js";
import { checkMatch, repeated, repeatedStep } from "./repeats.js";

/** What an episode and a turn take in memory besides their JSON. */
const EPISODE_BYTES = 1500;
const TURN_BYTES = 500;
/** For what environments give. It only stops a cycle. */
const OWN_DEPTH = 512;

/** Plays episodes. Its requests have passed their schemas. */
export class EpisodeService {
  readonly held: OpenEpisodes;
  readonly #registry: Registry;
  readonly #runtime: Runtime;
  readonly #limits: Limits;
  readonly #recorder: Recorder;
  readonly #queue = new EpisodeQueue();
  readonly #idPrefix = randomBytes(8).toString("hex");
  #idCount = 0;

  constructor(registry: Registry, runtime: Runtime, limits: Limits, recorder: Recorder) {
    this.#registry = registry;
    this.#runtime = runtime;
    this.#limits = limits;
    this.#recorder = recorder;
    this.held = new OpenEpisodes(limits, (episode) => {
      if (episode.status === "open") recorder.add(episode.record("closed"));
    });
  }

  reset(request: ResetRequest): Awaitable<ResetResponse> {
    const identity = this.#identify(request);
    return this.#queue.run(identity.id, () => {
      const first = this.held.find(identity.id);
      if (first) return beginning(repeated(first, request));
      const given = this.#sizeOfReset(request);
      return andThen(this.#open(request), (opening) => {
        const { outcome, embedded } = opening;
        // A state mostly holds the task once more.
        const bytes =
          EPISODE_BYTES +
          2 * (given + ownSize(outcome.observation) + ownSize(embedded)) +
          stateSize(opening.environment, opening.state);
        return beginning(this.held.add(new Episode(identity, opening), request, bytes));
      });
    });
  }

  step(request: StepRequest): Awaitable<{ outcome: Outcome }> {
    return this.#queue.run(request.episode_id, () => {
      const lease = this.held.get(request.episode_id);
      const { episode } = lease;
      const action = actionOf(request);
      const given = this.#sizeOfAction(action);
      if (request.index !== undefined && request.index !== episode.turns.length) {
        return { outcome: repeatedStep(episode, request.index, action) };
      }
      return andThen(episode.next(action), (turn) => {
        const { outcome } = turn;
        const last = outcome.terminated || outcome.truncated;
        const made = ownSize(outcome.observation) + ownSize(outcome.metadata) + ownSize(turn.embedded);
        this.held.grow(
          lease,
          TURN_BYTES + given + made + stateSize(episode.opening.environment, turn.state),
          last,
        );
        episode.turns.push(turn);
        if (last) this.#finish(episode);
        return { outcome };
      });
    });
  }

  state(id: string): Awaitable<StateResponse> {
    return this.#queue.run(id, () => {
      const { episode } = this.held.get(id);
      return {
        episode_id: id,
        step_count: episode.turns.length,
        status: episode.status,
        total_reward: episode.totalReward,
        details: episode.opening.environment.describe?.(episode.latest.state) ?? {},
      };
    });
  }

  fork(request: ForkRequest): Awaitable<ResponseOf<"fork">> {
    const identity = this.#identify(request);
    // The parent is read in its own order of requests, and the copy is made in the copy's.
    const read = this.#queue.run(request.parent_id, () => {
      const lease = this.held.find(request.parent_id);
      return lease && { lease, steps: lease.episode.turns.length };
    });
    return this.#queue.run(identity.id, async () => {
      const first = this.held.find(identity.id);
      const lease = first ? repeated(first, request) : this.#copy(identity, request, await read);
      return { ...beginning(lease), step_count: lease.inherited };
    });
  }

  close(id: string): Awaitable<Record<string, never>> {
    return this.#queue.run(id, () => {
      this.held.release(id);
      return {};
    });
  }

  /** Gives a function that plays one step of an episode that is never held, for each item of one call. */
  grader(): (item: GradeItem) => Promise<Outcome> {
    let last: { readonly reset: ResetRequest; readonly opening: Awaitable<Opening> } | undefined;
    return (item) => {
      const { reset } = item;
      const action = actionOf(item);
      this.#sizeOfReset(reset);
      this.#sizeOfAction(action);
      // The rollouts of a group stand side by side, and an episode is a function of its reset.
      if (!last || !sameStart(last.reset, reset)) last = { reset, opening: this.#open(reset) };
      return this.#grade(this.#identify(reset), last.opening, action);
    };
  }

  async #grade(identity: Identity, opening: Awaitable<Opening>, action: Action): Promise<Outcome> {
    const episode = new Episode(identity, await opening);
    const turn = await episode.next(action);
    episode.turns.push(turn);
    this.#recorder.add(episode.record(episode.status === "open" ? "closed" : episode.status));
    return turn.outcome;
  }

  /** The record so far of an episode that the server holds. */
  record(id: string): Awaitable<EpisodeRecord | undefined> {
    return this.#queue.run(id, () => this.held.find(id)?.episode.record());
  }

  /** Closes every episode, and so records the unfinished ones. */
  async closeAll(): Promise<void> {
    for (const id of this.held.stop()) {
      this.held.release(id);
      if (this.#recorder.hasFullBatch) await this.#recorder.flush();
    }
  }

  #identify(request: ResetRequest): Identity {
    return {
      id: request.episode_id ?? `${this.#idPrefix}-${(this.#idCount++).toString(36)}`,
      startedAt: request.started_at ?? Date.now(),
      notes: request.notes,
    };
  }

  #open(request: ResetRequest): Awaitable<Opening> {
    const { env, seed, options } = request.spec ?? request;
    if (env === undefined) {
      throw new GymError("INVALID_REQUEST", 'a reset needs "env", the name of an environment, or "spec"');
    }
    if (request.spec && (request.env ?? request.seed ?? request.options) !== undefined) {
      throw new GymError(
        "INVALID_REQUEST",
        'a reset takes "spec" or else "env", "seed" and "options", not both',
      );
    }
    const opening = open(this.#registry.find(env), this.#runtime, seed ?? pickSeed(), options ?? {});
    return andThen(opening, (opened) => {
      if (request.spec) checkMatch(request.spec, opened.spec);
      return opened;
    });
  }

  #copy(identity: Identity, request: ForkRequest, parent?: { lease: Lease; steps: number }): Lease {
    const { episode, bytes } = parent?.lease ?? this.held.get(request.parent_id);
    const steps = parent?.steps ?? episode.turns.length;
    const kept = request.step_count ?? steps;
    if (kept > steps) {
      throw new GymError("INVALID_REQUEST", `cannot keep ${kept} steps: the parent has taken ${steps}`);
    }
    const notes = episode.identity.notes;
    const copy = new Episode({ ...identity, notes }, episode.opening, episode.turns.slice(0, kept));
    const lease = this.held.add(copy, request, bytes);
    if (copy.status !== "open") this.#finish(copy);
    return lease;
  }

  #finish(episode: Episode): void {
    this.held.markEnded(episode.identity.id);
    this.#recorder.add(episode.record());
  }

  #sizeOfReset({ options, spec, notes }: ResetRequest): number {
    const depth = this.#limits.json_depth;
    return checkedSize(spec?.options ?? options, depth, "options") + checkedSize(notes, depth, "notes");
  }

  #sizeOfAction({ action, notes }: Action): number {
    const { json_depth, action_bytes } = this.#limits;
    const bytes = checkedSize(action, json_depth, "action");
    // The margin is for the action's own keys, so that an answer of exactly the limit fits.
    if (bytes > action_bytes + 256) {
      throw new GymError(
        "TOO_LARGE",
        `the action has ${bytes} bytes; the limit is ${action_bytes} (--action-bytes)`,
      );
    }
    return bytes + checkedSize(notes, json_depth, "notes");
  }
}

function ownSize(value: unknown): number {
  try {
    return checkedSize(value, OWN_DEPTH, "what the environment gave");
  } catch (error) {
    throw new GymError("INTERNAL", (error as GymError).message);
  }
}

/** Options count as the same only when they are one object, as the decoder and a local caller make them. */
function sameStart(a: ResetRequest, b: ResetRequest): boolean {
  return a.seed !== undefined && a.seed === b.seed && a.env === b.env && a.options === b.options && !b.spec;
}

function pickSeed(): number {
  return Math.floor(Math.random() * 2 ** 48);
}

function actionOf({ text, finish_reason, action, verdict, tool_results, notes }: Move): Action {
  if ((text === undefined) === (action === undefined)) {
    throw new GymError("INVALID_REQUEST", 'a step needs either "text" or "action"');
  }
  if (finish_reason !== undefined && action) {
    throw new GymError("INVALID_REQUEST", '"finish_reason" belongs to "text"; put it beside the text');
  }
  const completion = finish_reason === undefined ? { text } : { text, finish_reason };
  return { action: action ?? completion, verdict, toolResults: tool_results, notes };
}

function beginning({ episode, inherited }: Lease): ResetResponse {
  const { identity, opening, turns } = episode;
  return {
    episode_id: identity.id,
    started_at: identity.startedAt,
    seed: opening.spec.seed,
    spec: opening.spec,
    outcome: (turns[inherited - 1] ?? opening).outcome,
  };
}
