import type { Random } from "../../core/random.js";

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
