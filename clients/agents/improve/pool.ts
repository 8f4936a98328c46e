import { Random } from "../../../envs/core/random.js";
import type { Case } from "../bench/cases.js";
import { mean } from "../bench/statistics.js";
import { worstReturn } from "./contest.js";
import { bestSomewhere, casesWon, type Screened } from "./selection.js";
import type { Version } from "./settings.js";
import type { Versions } from "./versions.js";

/**
 * Every version that a run has screened. All play the same few cases, so that those of different rounds can be
 * compared. Their returns only choose what to try next: keeping a version takes fresh seeds.
 */
export class Pool {
  readonly #versions: Versions;
  readonly #draw: () => readonly Case[];
  #cases: readonly Case[] | undefined;
  readonly #screened: Screened<Version>[] = [];
  readonly #validated = new Set<Version>();

  constructor(versions: Versions, draw: () => readonly Case[]) {
    this.#versions = versions;
    this.#draw = draw;
  }

  get members(): Version[] {
    return this.#screened.map(({ candidate }) => candidate);
  }

  /** The members that are best on some case. */
  get leaders(): Version[] {
    return bestSomewhere(this.#screened).map(({ candidate }) => candidate);
  }

  /** Plays a version on the pool's cases, unless it is a member. */
  async add(candidate: Version): Promise<void> {
    if (this.members.includes(candidate)) return;
    this.#cases ??= this.#draw();
    const { results } = await this.#versions.play(candidate, "screening", this.#cases, 1);
    const least = worstReturn([
      ...results.map((result) => result.return),
      ...this.#screened.flatMap(({ returns }) => returns),
    ]);
    // A lost episode has no return, and must not help its candidate.
    const returns = this.#cases.map(({ seed }) => results.find((own) => own.seed === seed)?.return ?? least);
    this.#screened.push({ candidate, returns });
  }

  /** A leader, drawn by the number of cases on which it is best. A run that is continued draws the same. */
  parent(round: number): Version {
    const tickets = bestSomewhere(this.#screened).flatMap((own) =>
      Array<Version>(casesWon(own, this.#screened)).fill(own.candidate),
    );
    return new Random(round).pick(tickets);
  }

  /** The best on average of the members not yet validated, if it beats the current one. Of equals, the newest. */
  challenger(current: Version): Version | undefined {
    this.#validated.add(current);
    const own = this.#screened.find(({ candidate }) => candidate === current);
    const best = this.#screened
      .filter(({ candidate }) => !this.#validated.has(candidate))
      .sort((a, b) => mean(a.returns) - mean(b.returns))
      .at(-1);
    if (!best || (own && mean(best.returns) <= mean(own.returns))) return undefined;
    this.#validated.add(best.candidate);
    return best.candidate;
  }
}
