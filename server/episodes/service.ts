import { randomBytes } from "node:crypto";
import { andThen, orUndo } from "../../envs/core/and-then.js";
import type { Awaitable } from "../../envs/core/environment.js";
import { GymError } from "../../envs/core/errors.js";
import { canonicalJson, type JsonObject } from "../../envs/core/json.js";
import type { LiveState } from "../../envs/core/live/kind.js";
import { Live } from "../../envs/core/live/live.js";
import type { LiveMemory } from "../../envs/core/live/memory.js";
import type { Caller } from "../../envs/sandbox/sandbox.js";
import type {
  ForkRequest,
  Move,
  ResetRequest,
  ResetResponse,
  ResponseOf,
  StateResponse,
  StepRequest,
} from "../../proto/calls.js";
import { labelsAsText } from "../../proto/labels.js";
import type { EpisodeRecord, Outcome } from "../../proto/record.js";
import type { Limits } from "../limits.js";
import { Episode, type Runtime } from "./episode.js";
import { EpisodeQueue } from "./episode-queue.js";
import type { Action, Identity, Opening, Turn } from "./history.js";
import { heapSize, ownSize } from "./json-size.js";
import { type Lease, OpenEpisodes } from "./memory/open-episodes.js";
import type { Spool } from "./memory/spool.js";
import { stateSize } from "./memory/state-size.js";
import { actionOf } from "./moves.js";
import { type Opener, Openings, onceForGroup, type SharedOpening } from "./openings.js";
import { detailsOf } from "./recording/record-text.js";
import type { Recorder } from "./recording/recorder.js";
import type { Registry } from "./registry.js";
import { repeated, repeatedStep } from "./repeats.js";
import { onceOnly } from "./step-outside.js";

/** What a turn takes in memory besides its JSON. */
const TURN_BYTES = 500;

/** An outcome, and what a batch sends of it as JSON. */
export type Played = { readonly outcome: Outcome; readonly details: string };

/** An episode as a fork found it. */
type Parent = { readonly lease: Lease; readonly steps: number };

/** Plays episodes. Its requests have passed their schemas. */
export class EpisodeService {
  readonly held: OpenEpisodes;
  readonly live: LiveMemory;
  readonly #openings: Openings;
  readonly #limits: Limits;
  readonly #recorder: Recorder;
  readonly #queue = new EpisodeQueue();
  /** A turn that found no room waits for its retry, since it has changed the live thing. */
  readonly #refused = new WeakMap<Episode, Turn>();
  readonly #idPrefix = randomBytes(8).toString("hex");
  #idCount = 0;

  constructor(
    registry: Registry,
    runtime: Runtime,
    limits: Limits,
    recorder: Recorder,
    spool: Spool,
    live: LiveMemory,
  ) {
    this.live = live;
    this.#limits = limits;
    this.#recorder = recorder;
    this.#openings = new Openings(registry, runtime, limits);
    this.held = new OpenEpisodes(limits, {
      spool,
      isBusy: (id) => this.#queue.has(id),
      onRelease({ episode, bytes }) {
        void episode.live.release();
        if (episode.status === "open") recorder.add({ episode, status: "closed", heapBytes: bytes });
      },
    });
  }

  reset(request: ResetRequest, caller?: Caller): Awaitable<ResetResponse> {
    const lease = this.#reset(request, (_, live) => this.#openings.shared(request, live));
    return andThen(lease, (held) => beginning(this.held.assign(held, caller)));
  }

  /** Gives a function that resets each episode of one call. */
  resetter(caller?: Caller): (request: ResetRequest) => Awaitable<Opening> {
    const open = onceForGroup((request, live) => this.#openings.shared(request, live));
    return (request) =>
      andThen(this.#reset(request, open), (lease) => this.held.assign(lease, caller).episode.opening);
  }

  #reset(request: ResetRequest, open: Opener<Awaitable<SharedOpening>>): Awaitable<Lease> {
    const identity = this.#identify(request);
    return this.#queue.run(identity.id, () => {
      const first = this.held.find(identity.id);
      if (first) return repeated(first, request);
      const notes = this.#sizeOfNames(request);
      const live = new Live(this.live);
      const add = ({ opening, origin, bytes, shares }: SharedOpening): Lease =>
        this.held.add(new Episode(identity, opening, live), origin, bytes + notes, shares);
      return orUndo(
        () => andThen(open(request, live), add),
        () => live.release(),
      );
    });
  }

  step(request: StepRequest, caller?: Caller): Awaitable<{ outcome: Outcome }> {
    return andThen(this.play(request.episode_id, request.index, request, caller), ({ outcome }) => ({
      outcome,
    }));
  }

  play(id: string, index: number | undefined, move: Move, caller?: Caller): Awaitable<Played> {
    return this.#queue.run(id, () => {
      const lease = this.held.assign(this.held.get(id), caller);
      const { episode } = lease;
      const action = actionOf(move, this.#limits, caller);
      if (index !== undefined && index !== episode.turns.length) {
        return sent(playedOf(repeatedStep(episode, index, action)), episode.turns.at(index)?.embedded);
      }
      return andThen(this.#refusedTurn(episode, action) ?? episode.next(action), (turn) => {
        checkOwn(turn);
        const played = playedOf(turn.outcome);
        const kept = episode.kept(turn, played.details);
        const last = kept.status !== "open";
        const bytes = TURN_BYTES + kept.bytes + stateSize(turn.state, episode.state);
        if (episode.live.used) this.#refused.set(episode, turn);
        this.held.grow(lease, bytes, last);
        this.#refused.delete(episode);
        episode.turns.add(kept);
        if (last) this.#finish(lease);
        return sent(played, turn.embedded);
      });
    });
  }

  #refusedTurn(episode: Episode, { action, verdict }: Action): Turn | undefined {
    const turn = this.#refused.get(episode);
    const isSame =
      turn && canonicalJson(turn.action) === canonicalJson(action) && turn.verdict?.score === verdict?.score;
    return isSame ? turn : undefined;
  }

  state(id: string): Awaitable<StateResponse> {
    return this.#queue.run(id, () => {
      const { episode } = this.held.get(id);
      return {
        episode_id: id,
        step_count: episode.turns.length,
        status: episode.status,
        total_reward: episode.totalReward,
        details: episode.opening.environment.describe?.(episode.state) ?? {},
      };
    });
  }

  fork(request: ForkRequest, caller?: Caller): Awaitable<ResponseOf<"fork">> {
    const identity = this.#identify(request);
    const live = new Live(this.live);
    // The parent is read in its own order of requests, and the copy is made in the copy's.
    const read = this.#queue.run(request.parent_id, (): Awaitable<Parent | undefined> => {
      const lease = this.held.find(request.parent_id);
      if (!lease) return undefined;
      const { episode } = lease;
      const parent = { lease, steps: episode.turns.length };
      const state = liveStateOf(episode);
      const isWhole = (request.step_count ?? parent.steps) === parent.steps;
      return state && isWhole ? live.cloneOf(episode.live, state, caller).then(() => parent) : parent;
    });
    return this.#queue.run(identity.id, async () => {
      let lease = this.held.find(identity.id);
      try {
        lease = lease
          ? repeated(lease, request)
          : await this.#copy(identity, request, await read, live, caller);
        return { ...beginning(this.held.assign(lease, caller)), step_count: lease.inherited };
      } finally {
        if (lease?.episode.live !== live) void live.release();
      }
    });
  }

  close(id: string): Awaitable<Record<string, never>> {
    return this.#queue.run(id, () => {
      const live = this.held.find(id)?.episode.live;
      this.held.release(id);
      return andThen(live?.release(), () => ({}));
    });
  }

  /** Gives a function that plays one step of an episode that is never held, for each item of one call. */
  grader(caller?: Caller): (reset: ResetRequest, move: Move) => Awaitable<Played> {
    let optionBytes = 0;
    const open = onceForGroup((request, live) => {
      const { opening, bytes } = this.#openings.alone(request, live);
      optionBytes = bytes;
      return opening;
    });
    return (reset, move) => {
      const action = actionOf(move, this.#limits, caller);
      const [identity, notes] = [this.#identify(reset), this.#sizeOfNames(reset)];
      // Only the first of a group is charged for its options.
      optionBytes = 0;
      const live = new Live(this.live);
      const grade = (): Awaitable<Played> => {
        const opening = open(reset, live);
        const bytes = TURN_BYTES + notes + optionBytes;
        return andThen(opening, (opened) => this.#grade(new Episode(identity, opened, live), action, bytes));
      };
      return orUndo(grade, () => live.release());
    };
  }

  #grade(episode: Episode, action: Action, bytes: number): Awaitable<Played> {
    return andThen(episode.next(action), (turn) => {
      const played = playedOf(turn.outcome);
      const kept = episode.kept(turn, played.details);
      episode.turns.add(kept);
      void episode.live.release();
      const status = kept.status === "open" ? "closed" : kept.status;
      this.#recorder.add({ episode, status, heapBytes: bytes + kept.bytes });
      return played;
    });
  }

  /** The record so far of an episode that the server holds. */
  record(id: string): Awaitable<EpisodeRecord | undefined> {
    return this.#queue.run(id, () => this.held.find(id)?.episode.record());
  }

  /** Closes every episode, and so records the unfinished ones. */
  async closeAll(): Promise<void> {
    for (const id of this.held.stop()) {
      this.held.release(id);
      if (this.#recorder.isBehind) await this.#recorder.flush();
    }
    await this.live.released();
  }

  #identify(request: ResetRequest): Identity {
    return {
      id: request.episode_id ?? `${this.#idPrefix}-${(this.#idCount++).toString(36)}`,
      startedAt: request.started_at ?? Date.now(),
      notes: request.notes,
      labels: request.labels && labelsAsText(request.labels),
    };
  }

  async #copy(
    identity: Identity,
    request: ForkRequest,
    parent: Parent | undefined,
    live: Live,
    caller?: Caller,
  ): Promise<Lease> {
    const { episode, bytes, shares } = this.held.lightened(parent?.lease ?? this.held.get(request.parent_id));
    const steps = parent?.steps ?? episode.turns.length;
    const kept = request.step_count ?? steps;
    if (kept > steps) {
      throw new GymError("INVALID_REQUEST", `cannot keep ${kept} steps: the parent has taken ${steps}`);
    }
    const { notes, labels } = episode.identity;
    const copy = new Episode(
      { ...identity, notes, labels },
      episode.opening,
      live,
      episode.turns.first(kept),
    );
    const state = liveStateOf(copy);
    if (state) await live.prepare(state, caller);
    const lease = this.held.add(copy, request, bytes, shares);
    if (copy.status !== "open") this.#finish(lease);
    return lease;
  }

  #finish({ episode, bytes }: Lease): void {
    void episode.live.release();
    this.held.markEnded(episode.identity.id);
    this.#recorder.add({ episode, status: episode.status, heapBytes: bytes });
  }

  #sizeOfNames({ notes, labels }: ResetRequest): number {
    const { json_depth } = this.#limits;
    return heapSize(notes, json_depth, "notes") + heapSize(labels, json_depth, "labels");
  }
}

function liveStateOf({ opening, state, status }: Episode): LiveState | undefined {
  return status === "open" ? opening.environment.liveOf?.(state) : undefined;
}

function playedOf(outcome: Outcome): Played {
  return { outcome, details: detailsOf(outcome) };
}

/** Adds what the client must send when it rebuilds the episode. */
export function sent(played: Played, embedded: JsonObject | undefined): Played {
  const recorded = onceOnly(embedded);
  if (!recorded) return played;
  const details = `${played.details.slice(0, -1)},"recorded":${JSON.stringify(recorded)}}`;
  return { outcome: { ...played.outcome, recorded }, details };
}

/** Throws when an environment gave what JSON cannot hold. */
function checkOwn({ outcome, embedded }: Turn): void {
  ownSize(outcome.observation);
  ownSize(outcome.metadata);
  ownSize(embedded);
}

function beginning({ episode, inherited }: Lease): ResetResponse {
  const { identity, opening } = episode;
  const outcome = episode.outcomeAfter(inherited);
  const recorded = inherited === 0 && onceOnly(opening.embedded);
  return {
    episode_id: identity.id,
    started_at: identity.startedAt,
    seed: opening.spec.seed,
    spec: opening.spec,
    outcome: recorded ? { ...outcome, recorded } : outcome,
  };
}
