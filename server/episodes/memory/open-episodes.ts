import { GymError } from "../../../envs/core/errors.js";
import { ANYONE, type Caller } from "../../../envs/sandbox/sandbox.js";
import type { ForkRequest, ResetRequest } from "../../../proto/calls.js";
import type { Limits } from "../../limits.js";
import type { Episode } from "../episode.js";
import { spoolLog } from "./log-text.js";
import type { Share } from "./shared.js";
import type { Spool } from "./spool.js";

/** New episodes may fill this share of the memory limit. The rest is for the steps of those under way. */
const ADMITTED_SHARE = 0.7;
/** How far past the limit, and for how long without a request, one episode may go on alone. */
const OVERDRAFT = { share: 1.1, idleMs: 10_000 };
/** Past this share of the memory limit, an episode's old turns go to the spool as it takes a step. */
const SPOOL_FROM_SHARE = 0.25;
/** One episode may have this many times the memory limit in the spool. */
const SPOOL_MULTIPLE = 4;
/** Bounds the records that one sweep hands to the recorder. */
const SWEEP_BYTES = 128 * 2 ** 20;

export interface Lease {
  readonly episode: Episode;
  /** The request that made the episode, to tell a repeat from a conflict. */
  readonly origin: ResetRequest | ForkRequest;
  /** How many turns it had at first. */
  readonly inherited: number;
  /** What it holds together with other episodes. `bytes` leaves that out. */
  readonly shares: readonly Share[];
  bytes: number;
  touchedAt: number;
  /** Of the caller that used it last. */
  waits: Waits | undefined;
}

/** How many batches a caller waits for. A lease holds this and not the caller, which may hold its request. */
type Waits = { batches: number };

export interface Neighbours {
  readonly spool: Spool;
  /** Whether a request for this episode is under way. */
  isBusy(id: string): boolean;
  onRelease(lease: Lease): void;
}

/** The episodes that a server holds, within its limits and for as long as their leases last. */
export class OpenEpisodes {
  bytes = 0;
  expired = 0;
  readonly #leases = new Map<string, Lease>();
  /** Ended but not closed, oldest first. They are kept only for retries, so they give way to new work. */
  readonly #ended = new Set<string>();
  readonly #waits = new WeakMap<Caller, Waits>();
  readonly #limits: Limits;
  readonly #neighbours: Neighbours;
  #overdrawn: Lease | undefined;
  #sweptAt = performance.now();
  readonly #sweeper: NodeJS.Timeout;

  constructor(limits: Limits, neighbours: Neighbours) {
    this.#limits = limits;
    this.#neighbours = neighbours;
    this.#sweeper = setInterval(() => this.#sweep(), Math.min(limits.lease_seconds * 250, 10_000)).unref();
  }

  get size(): number {
    return this.#leases.size;
  }

  /** Finds an episode and renews its lease. */
  find(id: string): Lease | undefined {
    const lease = this.#leases.get(id);
    if (lease) lease.touchedAt = performance.now();
    return lease;
  }

  get(id: string): Lease {
    const lease = this.find(id);
    if (lease) return lease;
    throw new GymError(
      "UNKNOWN_EPISODE",
      `unknown episode ${JSON.stringify(id)}: it was never reset, was closed, or outlived its lease; reset first`,
    );
  }

  /** Notes who plays an episode. */
  assign(lease: Lease, caller: Caller | undefined): Lease {
    lease.waits = this.#waitsOf(caller);
    return lease;
  }

  /**
   * Stops the clock of a caller's leases until its batch is answered. It cannot renew them meanwhile: neither
   * those that are ready, nor those whose steps the server has yet to read.
   */
  whileWaiting<T>(caller: Caller | undefined, batch: Promise<T>): Promise<T> {
    const waits = this.#waitsOf(caller);
    waits.batches++;
    return batch.finally(() => waits.batches--);
  }

  add(episode: Episode, origin: Lease["origin"], bytes: number, shares: readonly Share[]): Lease {
    const unheld = shares.reduce((sum, share) => sum + (share.holders === 0 ? share.bytes : 0), 0);
    const refusal = this.#makeRoom(1, bytes + unheld, this.#limits.episode_bytes * ADMITTED_SHARE);
    if (refusal) throw refusal;
    const inherited = episode.turns.length;
    const lease = {
      episode,
      origin,
      inherited,
      shares,
      bytes,
      touchedAt: performance.now(),
      waits: undefined,
    };
    this.#leases.set(episode.identity.id, lease);
    this.bytes += bytes;
    for (const share of shares) if (share.holders++ === 0) this.bytes += share.bytes;
    return lease;
  }

  /** Charges the next turn to an episode. A last turn is always let in, since it frees the episode. */
  grow(lease: Lease, bytes: number, last: boolean): void {
    // The server may have stopped while the turn was worked out.
    this.get(lease.episode.identity.id);
    if (!last) {
      const refusal = this.#makeRoom(0, bytes, this.#limits.episode_bytes);
      if (refusal && !this.#mayOverdraw(lease, bytes)) throw refusal;
      if (this.#isCrowded(bytes)) this.#spoolTurns(lease);
    }
    lease.bytes += bytes;
    this.bytes += bytes;
  }

  /** For an episode that is to be forked. Each copy is charged as it is, so its turns go to the spool early. */
  lightened(lease: Lease): Lease {
    const isHeld = this.#leases.get(lease.episode.identity.id) === lease;
    if (isHeld && this.#isCrowded(lease.bytes)) this.#spoolTurns(lease);
    return lease;
  }

  #isCrowded(moreBytes: number): boolean {
    return this.bytes + moreBytes > this.#limits.episode_bytes * SPOOL_FROM_SHARE;
  }

  #spoolTurns(lease: Lease): void {
    const { turns, opening, state } = lease.episode;
    if (turns.spooledBytes > this.#limits.episode_bytes * SPOOL_MULTIPLE) return;
    const freed = (bytes: number): void => {
      lease.bytes -= bytes;
      this.bytes -= bytes;
    };
    turns.spool(this.#neighbours.spool, freed);
    // The first entry is the reset's, which the opening's size does not count.
    spoolLog(opening.environment.liveOf?.(state)?.log.slice(1) ?? [], this.#neighbours.spool, freed);
  }

  markEnded(id: string): void {
    this.#ended.add(id);
    if (this.#overdrawn?.episode.identity.id === id) this.#overdrawn = undefined;
  }

  release(id: string): void {
    const lease = this.#leases.get(id);
    if (!lease) return;
    this.#leases.delete(id);
    this.#ended.delete(id);
    if (this.#overdrawn === lease) this.#overdrawn = undefined;
    this.bytes -= lease.bytes;
    for (const share of lease.shares) if (--share.holders === 0) this.bytes -= share.bytes;
    this.#neighbours.onRelease(lease);
  }

  /** Stops the sweeper and gives the ids still held. */
  stop(): string[] {
    clearInterval(this.#sweeper);
    return [...this.#leases.keys()];
  }

  /** When all episodes wait for memory none would end, so one at a time may go past the limit. */
  #mayOverdraw(lease: Lease, bytes: number): boolean {
    if (this.bytes + bytes > this.#limits.episode_bytes * OVERDRAFT.share) return false;
    if (!this.#overdrawn || this.#overdrawn.touchedAt < performance.now() - OVERDRAFT.idleMs)
      this.#overdrawn = lease;
    return this.#overdrawn === lease;
  }

  /** Gives the refusal when there is no room within `maxBytes`. */
  #makeRoom(episodes: number, bytes: number, maxBytes: number): GymError | undefined {
    const { open_episodes, episode_bytes } = this.#limits;
    const fits = (share: number): boolean =>
      this.size + episodes <= Math.ceil(open_episodes * share) && this.bytes + bytes <= maxBytes * share;
    if (fits(1)) return undefined;
    if (bytes > maxBytes) {
      return new GymError(
        "TOO_LARGE",
        `the episode does not fit in ${episode_bytes} bytes (--episode-bytes)`,
      );
    }
    // Freeing a hundredth at a time keeps this scan rare.
    for (const id of this.#ended) {
      this.release(id);
      if (fits(0.99)) break;
    }
    if (fits(1)) return undefined;
    const cause =
      this.size + episodes > open_episodes
        ? `${open_episodes} episodes are open (--open-episodes)`
        : `open episodes hold ${this.bytes} of ${episode_bytes} bytes (--episode-bytes)`;
    return new GymError("OVERLOADED", `${cause}; finish or close some, or raise the limit`);
  }

  #waitsOf(caller = ANYONE): Waits {
    let waits = this.#waits.get(caller);
    if (!waits) {
      waits = { batches: 0 };
      this.#waits.set(caller, waits);
    }
    return waits;
  }

  #sweep(): void {
    const now = performance.now();
    const stopped = now - this.#sweptAt;
    this.#sweptAt = now;
    const oldest = now - this.#limits.lease_seconds * 1000;
    const floor = this.bytes - SWEEP_BYTES;
    for (const [id, lease] of this.#leases) {
      if (this.#neighbours.isBusy(id)) lease.touchedAt = now;
      else if (lease.waits?.batches) lease.touchedAt = Math.min(now, lease.touchedAt + stopped);
      if (lease.touchedAt >= oldest || this.bytes < floor) continue;
      this.expired++;
      this.release(id);
    }
  }
}
