import type { ExternalVerdict, Observation } from "../../envs/core/environment.js";
import { GymError } from "../../envs/core/errors.js";
import { differences, type JsonObject } from "../../envs/core/json.js";
import type { Move, ResetRequest, ResetResponse, StateResponse } from "../../proto/calls.js";
import type { EpisodeRecord, Outcome, Spec, TokenCounts } from "../../proto/record.js";
import type { Connection } from "./connection.js";
import type { Replicas, Seat } from "./replicas.js";

/** A model's whole completion, as text or as `{ text, finish_reason }`, or a typed action. */
export type Action = string | JsonObject;

export interface StepSettings {
  /** Kept in the record. */
  readonly notes?: JsonObject;
  /** The caller's judgement, for a task whose grader is `external`. */
  readonly verdict?: ExternalVerdict;
  /** The outputs of the caller's own tools, by the keys that `TOOL_RESULT_NEEDED` named. */
  readonly toolResults?: Readonly<Record<string, string>>;
  /** How many tokens the model read and wrote. Kept in the record. */
  readonly tokens?: TokenCounts;
}

/** What the caller adds to the record at the reset. */
type Kept = Pick<ResetRequest, "notes" | "labels">;
type Turn = { readonly move: Move; readonly outcome: Outcome };

/** How often one call may find its episode lost. More means that the server cannot keep it. */
const REBUILDS = 5;

export function moveOf(action: Action, { notes, verdict, toolResults, tokens }: StepSettings): Move {
  const beside = {
    notes,
    verdict,
    ...(toolResults && { tool_results: toolResults }),
    ...(tokens && { tokens }),
  };
  return typeof action === "string" ? { text: action, ...beside } : { action, ...beside };
}

/** An episode on a server. It keeps its moves, so that it can be rebuilt when the server has lost it. */
export class Episode {
  readonly id: string;
  readonly seed: number;
  /** The resolved specification. */
  readonly spec: Spec;
  readonly #replicas: Replicas;
  readonly #seat: Seat;
  readonly #start: ResetResponse;
  readonly #kept: Kept;
  readonly #turns: Turn[];
  #queue: Promise<unknown> = Promise.resolve();
  /** The connection over which the server was last seen to have every step. */
  #current: Connection | undefined;
  #closed = false;

  /** Episodes come from `Client.reset` and `Episode.fork`. */
  constructor(replicas: Replicas, seat: Seat, start: ResetResponse, kept: Kept = {}, turns: Turn[] = []) {
    this.id = start.episode_id;
    this.seed = start.seed;
    this.spec = start.spec;
    this.#replicas = replicas;
    this.#seat = seat;
    this.#start = start;
    this.#kept = kept;
    this.#turns = turns;
    this.#current = replicas.existing(seat);
  }

  /** Of the last step, or of the reset. */
  get outcome(): Outcome {
    return (this.#turns.at(-1) ?? this.#start).outcome;
  }

  get observation(): Observation {
    return this.outcome.observation;
  }

  get done(): boolean {
    return this.outcome.terminated || this.outcome.truncated;
  }

  get stepCount(): number {
    return this.#turns.length;
  }

  /** The return so far. */
  get totalReward(): number {
    return this.#turns.reduce((sum, turn) => sum + turn.outcome.reward, 0);
  }

  step(action: Action, settings: StepSettings = {}): Promise<Outcome> {
    // A copy, since the caller may change its object before a rebuild sends it again.
    const move = structuredClone(moveOf(action, settings));
    return this.#inOrder(async (connection) => {
      const { outcome } = await connection.call("step", {
        episode_id: this.id,
        index: this.stepCount,
        ...move,
      });
      this.#turns.push({ move, outcome });
      return outcome;
    });
  }

  state(): Promise<StateResponse> {
    return this.#inOrder((connection) => connection.call("state", { episode_id: this.id }));
  }

  /** Copies the episode with its first `stepCount` steps, or with all. */
  fork(stepCount?: number): Promise<Episode> {
    const identity = this.#replicas.identity();
    return this.#inOrder(async (connection) => {
      const step_count = stepCount ?? this.stepCount;
      await connection.call("fork", { parent_id: this.id, step_count, ...identity });
      const start = { ...this.#start, ...identity };
      return new Episode(
        this.#replicas,
        { ...this.#seat },
        start,
        this.#kept,
        this.#turns.slice(0, step_count),
      );
    });
  }

  async record(): Promise<EpisodeRecord> {
    const read = async (connection: Connection): Promise<EpisodeRecord> =>
      (await connection.call("get_record", { episode_id: this.id })).record;
    return this.#closed ? this.#replicas.persist(this.#seat, read) : this.#inOrder(read);
  }

  /** Frees the episode on the server. It never fails: a lease frees what it cannot reach. */
  async close(): Promise<void> {
    const finished = this.#queue.then(async () => {
      this.#closed = true;
      await this.#replicas.existing(this.#seat)?.call("close", { episode_id: this.id });
    });
    this.#queue = finished.catch(() => {});
    await this.#queue;
  }

  #inOrder<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    const result = this.#queue.then(() => {
      if (this.#closed) throw new GymError("UNKNOWN_EPISODE", `episode ${this.id} is closed; reset another`);
      return this.#replicas.persist(this.#seat, (connection) => this.#attempt(connection, work));
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  async #attempt<T>(connection: Connection, work: (connection: Connection) => Promise<T>): Promise<T> {
    for (let rebuilds = 0; ; rebuilds++) {
      try {
        if (this.#current !== connection) await this.#rebuild(connection);
        return await work(connection);
      } catch (error) {
        const lost = error instanceof GymError && error.code === "UNKNOWN_EPISODE";
        if (!lost || rebuilds === REBUILDS) throw error;
        this.#current = undefined;
      }
    }
  }

  /** Sends the reset and every step again. A server that still has them answers with the first results. */
  async #rebuild(connection: Connection): Promise<void> {
    const { episode_id, started_at, spec } = this.#start;
    const check = (step: number, first: Outcome, again: Outcome): void => {
      const found = differences(first, again);
      if (found.length === 0) return;
      const message = `episode ${episode_id} could not be rebuilt: step ${step} gave another ${found[0]?.path}`;
      throw new GymError("SPEC_MISMATCH", message, { details: { differences: found } });
    };
    const { recorded } = this.#start.outcome;
    const start = await connection.call("reset", { episode_id, started_at, spec, recorded, ...this.#kept });
    check(0, this.#start.outcome, start.outcome);
    for (const [index, { move, outcome }] of this.#turns.entries()) {
      const shown = "tool_output" in outcome.observation ? outcome.observation : undefined;
      check(
        index + 1,
        outcome,
        (await connection.call("step", { episode_id, index, ...move, shown, recorded: outcome.recorded }))
          .outcome,
      );
    }
    this.#current = connection;
  }
}
