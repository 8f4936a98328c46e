import { randomBytes } from "node:crypto";
import { andThen } from "../../envs/core/and-then.js";
import type { Awaitable } from "../../envs/core/environment.js";
import { GymError } from "../../envs/core/errors.js";
import type { Caller } from "../../envs/sandbox/sandbox.js";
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
import { labelsAsText } from "../../proto/labels.js";
import type { EpisodeRecord, Outcome } from "../../proto/record.js";
import type { Limits } from "../limits.js";
import { type Action, Episode, type Identity, type Opening, type Runtime, stateSize } from "./episode.js";
import { EpisodeQueue } from "./episode-queue.js";
import { checkedSize, heapSize, ownSize } from "./json-size.js";
import { type Lease, OpenEpisodes } from "./memory/open-episodes.js";
import type { Spool } from "./memory/spool.js";
import { Openings } from "./openings.js";
import type { Recorder } from "./recorder.js";
import type { Registry } from "./registry.js";
import { repeated, repeatedStep } from "./repeats.js";

/** What a turn takes in memory besides its JSON. */
const TURN_BYTES = 500;

/** Plays episodes. Its requests have passed their schemas. */
export class EpisodeService {
  readonly held: OpenEpisodes;
  readonly #openings: Openings;
  readonly #limits: Limits;
  readonly #recorder: Recorder;
  readonly #queue = new EpisodeQueue();
  readonly #idPrefix = randomBytes(8).toString("hex");
  #idCount = 0;

  constructor(registry: Registry, runtime: Runtime, limits: Limits, recorder: Recorder, spool: Spool) {
    this.#limits = limits;
    this.#recorder = recorder;
    this.#openings = new Openings(registry, runtime, limits);
    this.held = new OpenEpisodes(limits, {
      spool,
      isBusy: (id) => this.#queue.has(id),
      onRelease({ episode, bytes }) {
        if (episode.status === "open") recorder.add({ episode, status: "closed", heapBytes: bytes });
      },
    });
  }

  reset(request: ResetRequest): Awaitable<ResetResponse> {
    const identity = this.#identify(request);
    return this.#queue.run(identity.id, () => {
      const first = this.held.find(identity.id);
      if (first) return beginning(repeated(first, request));
      const notes = this.#sizeOfNames(request);
      return andThen(this.#openings.shared(request), ({ opening, origin, bytes, shares }) =>
        beginning(this.held.add(new Episode(identity, opening), origin, bytes + notes, shares)),
      );
    });
  }

  step(request: StepRequest, caller?: Caller): Awaitable<{ outcome: Outcome }> {
    return this.#queue.run(request.episode_id, () => {
      const lease = this.held.get(request.episode_id);
      const { episode } = lease;
      const action = actionOf(request, caller);
      const given = this.#sizeOfAction(action);
      if (request.index !== undefined && request.index !== episode.turns.length) {
        return { outcome: repeatedStep(episode, request.index, action) };
      }
      return andThen(episode.next(action), (turn) => {
        const { outcome } = turn;
        const last = outcome.terminated || outcome.truncated;
        const bytes =
          given + ownSize(outcome.observation) + ownSize(outcome.metadata) + ownSize(turn.embedded);
        this.held.grow(lease, TURN_BYTES + bytes + stateSize(episode.opening.environment, turn.state), last);
        episode.turns.add(turn, bytes);
        if (last) this.#finish(lease);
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
  grader(caller?: Caller): (item: GradeItem) => Promise<Outcome> {
    let last: { readonly reset: ResetRequest; readonly opening: Awaitable<Opening> } | undefined;
    return (item) => {
      const { reset } = item;
      const action = actionOf(item, caller);
      const bytes = this.#sizeOfAction(action);
      const notes = this.#sizeOfNames(reset);
      // The rollouts of a group stand side by side, and an episode is a function of its reset.
      const own = !last || !sameStart(last.reset, reset) ? this.#openings.alone(reset) : undefined;
      if (own) last = { reset, opening: own.opening };
      const opening = (last as NonNullable<typeof last>).opening;
      return this.#grade(this.#identify(reset), opening, action, bytes, notes + (own?.bytes ?? 0));
    };
  }

  async #grade(
    identity: Identity,
    opening: Awaitable<Opening>,
    action: Action,
    turnBytes: number,
    resetBytes: number,
  ): Promise<Outcome> {
    const episode = new Episode(identity, await opening);
    const turn = await episode.next(action);
    episode.turns.add(turn, turnBytes);
    const status = episode.status === "open" ? "closed" : episode.status;
    this.#recorder.add({ episode, status, heapBytes: TURN_BYTES + turnBytes + resetBytes });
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
      if (this.#recorder.isBehind) await this.#recorder.flush();
    }
  }

  #identify(request: ResetRequest): Identity {
    return {
      id: request.episode_id ?? `${this.#idPrefix}-${(this.#idCount++).toString(36)}`,
      startedAt: request.started_at ?? Date.now(),
      notes: request.notes,
      labels: request.labels && labelsAsText(request.labels),
    };
  }

  #copy(identity: Identity, request: ForkRequest, parent?: { lease: Lease; steps: number }): Lease {
    const { episode, bytes, shares } = parent?.lease ?? this.held.get(request.parent_id);
    const steps = parent?.steps ?? episode.turns.length;
    const kept = request.step_count ?? steps;
    if (kept > steps) {
      throw new GymError("INVALID_REQUEST", `cannot keep ${kept} steps: the parent has taken ${steps}`);
    }
    const { notes, labels } = episode.identity;
    const copy = new Episode({ ...identity, notes, labels }, episode.opening, episode.turns.first(kept));
    const lease = this.held.add(copy, request, bytes, shares);
    if (copy.status !== "open") this.#finish(lease);
    return lease;
  }

  #finish({ episode, bytes }: Lease): void {
    this.held.markEnded(episode.identity.id);
    this.#recorder.add({ episode, status: episode.status, heapBytes: bytes });
  }

  #sizeOfNames({ notes, labels }: ResetRequest): number {
    const { json_depth } = this.#limits;
    return heapSize(notes, json_depth, "notes") + heapSize(labels, json_depth, "labels");
  }

  #sizeOfAction({ action, notes }: Action): number {
    const { json_depth, action_bytes } = this.#limits;
    const bytes = heapSize(action, json_depth, "action");
    // The limit is in UTF-8, which takes at most twice the heap's bytes. The margin is for the action's own keys,
    // so that an answer of exactly the limit fits.
    const sent = 2 * bytes > action_bytes ? checkedSize(action, json_depth, "action") : 0;
    if (sent > action_bytes + 256) {
      throw new GymError(
        "TOO_LARGE",
        `the action has ${sent} bytes; the limit is ${action_bytes} (--action-bytes)`,
      );
    }
    return bytes + heapSize(notes, json_depth, "notes");
  }
}

/** Options count as the same only when they are one object, as the decoder and a local caller make them. */
function sameStart(a: ResetRequest, b: ResetRequest): boolean {
  return a.seed !== undefined && a.seed === b.seed && a.env === b.env && a.options === b.options && !b.spec;
}

function actionOf(
  { text, finish_reason, action, verdict, tool_results, notes, tokens }: Move,
  caller?: Caller,
): Action {
  if ((text === undefined) === (action === undefined)) {
    throw new GymError("INVALID_REQUEST", 'a step needs either "text" or "action"');
  }
  if (finish_reason !== undefined && action) {
    throw new GymError("INVALID_REQUEST", '"finish_reason" belongs to "text"; put it beside the text');
  }
  const completion = finish_reason === undefined ? { text } : { text, finish_reason };
  return { action: action ?? completion, verdict, toolResults: tool_results, notes, tokens, caller };
}

function beginning({ episode, inherited }: Lease): ResetResponse {
  const { identity, opening, turns } = episode;
  return {
    episode_id: identity.id,
    started_at: identity.startedAt,
    seed: opening.spec.seed,
    spec: opening.spec,
    outcome: (turns.at(inherited - 1) ?? opening).outcome,
  };
}
