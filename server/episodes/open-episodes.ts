import { GymError } from "../../envs/core/errors.js";
import type { ForkRequest, ResetRequest } from "../../proto/calls.js";
import type { Limits } from "../limits.js";
import type { Episode } from "./episode.js";

/** New episodes may fill this share of the memory limit. The rest is for the steps of those under way. */
const ADMITTED_SHARE = 0.7;
/** How far past the limit, and for how long without a request, one episode may go on alone. */
const OVERDRAFT = { share: 1.1, idleMs: 10_000 };
/** Bounds the records that one sweep hands to the recorder. */
const SWEEP_BYTES = 128 * 2 ** 20;

export interface Lease {
  readonly episode: Episode;
  /** The request that made the episode, to tell a repeat from a conflict. */
  readonly origin: ResetRequest | ForkRequest;
  /** How many turns it had at first. */
  readonly inherited: number;
  bytes: number;
  touchedAt: number;
}

/** The episodes that a server holds, within its limits and for as long as their leases last. */
export class OpenEpisodes {
  bytes = 0;
  expired = 0;
  readonly #leases = new Map<string, Lease>();
  /** Ended but not closed, oldest first. They are kept only for retries, so they give way to new work. */
  readonly #ended = new Set<string>();
  readonly #limits: Limits;
  readonly #onRelease: (episode: Episode) => void;
  #overdrawn: Lease | undefined;
  readonly #sweeper: NodeJS.Timeout;

  constructor(limits: Limits, onRelease: (episode: Episode) => void) {
    this.#limits = limits;
    this.#onRelease = onRelease;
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

  add(episode: Episode, origin: Lease["origin"], bytes: number): Lease {
    const refusal = this.#makeRoom(1, bytes, this.#limits.episode_bytes * ADMITTED_SHARE);
    if (refusal) throw refusal;
    const lease = { episode, origin, inherited: episode.turns.length, bytes, touchedAt: performance.now() };
    this.#leases.set(episode.identity.id, lease);
    this.bytes += bytes;
    return lease;
  }

  /** Charges a turn to an episode. A last turn is always let in, since it frees the episode. */
  grow(lease: Lease, bytes: number, last: boolean): void {
    // The lease may have run out while the turn was worked out.
    this.get(lease.episode.identity.id);
    const refusal = last ? undefined : this.#makeRoom(0, bytes, this.#limits.episode_bytes);
    if (refusal && !this.#mayOverdraw(lease, bytes)) throw refusal;
    lease.bytes += bytes;
    this.bytes += bytes;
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
    this.#onRelease(lease.episode);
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

  #sweep(): void {
    const oldest = performance.now() - this.#limits.lease_seconds * 1000;
    const floor = this.bytes - SWEEP_BYTES;
    for (const [id, lease] of this.#leases) {
      if (this.bytes < floor) return;
      if (lease.touchedAt >= oldest) continue;
      this.expired++;
      this.release(id);
    }
  }
}
