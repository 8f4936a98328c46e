import type { Random } from "../../../../core/random.js";
import type { Document } from "../../../../tools/search/documents.js";
import type { Problem } from "../../../family.js";
import { splitOf } from "../../../sources/draw.js";

const OPENINGS =
  "Bra Cal Dor El Fen Gal Har Is Jor Kel Lum Mor Nev Or Pel Quen Ral Sil Tor Ul Ver Wen Yar Zan".split(" ");
const MIDDLES = "a ba de do e fi ga i ka lo ma ne o pi ra ri so ta u vi".split(" ");
const ENDINGS = "bek dal dun gar holt kin lim mar nor pol rith sk tan thal vik wyn".split(" ");

/** Distinct names that no model can know a fact about. */
export function inventedNames(random: Random, count: number): string[] {
  const names = new Set<string>();
  while (names.size < count) names.add(random.pick(OPENINGS) + random.pick(MIDDLES) + random.pick(ENDINGS));
  return [...names];
}

/**
 * Adds the facts to look up. Here one question can come with different facts, so it is kept only when its
 * text and its key fall in the same split: then neither is ever shared.
 */
export function factProblem(
  random: Random,
  problem: Problem | undefined,
  facts: readonly Document[],
  singleSubmission: boolean,
): Problem | undefined {
  if (!problem || splitOf(problem.question) !== splitOf(problem.key ?? null)) return undefined;
  // Shuffled, since order breaks ties in a search.
  return { ...problem, facts: random.shuffle(facts), single_submission: singleSubmission };
}
