import type { Document } from "../../../../tools/search/documents.js";
import type { Family } from "../../../family.js";
import { numberProblem } from "../../number-problem.js";
import { factProblem, inventedNames } from "./fact-problem.js";

const SUBJECTS = [
  { kind: "town", measures: ["population", "altitude", "founding year"] },
  { kind: "ship", measures: ["tonnage", "hull number", "range"] },
  { kind: "comet", measures: ["period", "diameter", "catalogue number"] },
  { kind: "library", measures: ["book count", "floor area", "membership"] },
];

export const factLookup: Family = {
  name: "fact_lookup",
  difficulty: "easy",
  task_type: "reasoning",
  description: "Look up one or two figures about invented places and things, among similar facts.",
  needs_search: true,
  generate(random) {
    const { kind, measures } = random.pick(SUBJECTS);
    const [first, second, third] = inventedNames(random, 3) as [string, string, string];
    const asked = random.pick(measures.slice(0, 2));
    const [a, b] = [random.int(100, 9999), random.int(100, 9999)];
    const facts: Document[] = [];
    for (const name of [first, second, third, `New ${first}`]) {
      for (const measure of measures) {
        const needed = measure === asked && (name === first || name === second);
        const value = needed ? (name === first ? a : b) : random.int(100, 9999);
        facts.push({ title: name, text: `Its ${measure} is ${value}.` });
      }
    }
    const figure = `the ${asked} of the ${kind} ${first}`;
    const shape = random.int(0, 3);
    const problem =
      shape < 2
        ? numberProblem(`What is ${figure}?`, a, [a])
        : shape === 2
          ? numberProblem(`What is ${figure} plus that of ${second}?`, a + b, [a, b])
          : numberProblem(`What is ${figure} minus that of ${second}?`, a - b, [a, b]);
    return factProblem(random, problem, facts, shape < 2);
  },
};
