import type { Random } from "../../core/random.js";
import type { Document } from "../../tools/search/documents.js";
import type { Draft } from "./levelled.js";

/** Adds the facts to search, with a budget and steps for twice the `searches` that the problem needs. */
export function withFacts<Shortcut extends string>(
  random: Random,
  draft: Draft<Shortcut>,
  facts: readonly Document[],
  searches: number,
): Draft<Shortcut> {
  return {
    ...draft,
    // Shuffled, since order breaks ties in a search.
    facts: random.shuffle(facts),
    budget: 2 * searches + 8,
    max_steps: 2 * searches + 16,
    // An answer that stands in a fact can be picked from the few that a search shows.
    single_submission: facts.some(({ text }) => text.split(/\D+/).includes(draft.expected ?? "")),
  };
}
