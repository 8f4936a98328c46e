import type { Document } from "../../../../tools/search/documents.js";
import type { Family } from "../../../family.js";
import { numberProblem } from "../../number-problem.js";
import { factProblem, inventedNames } from "./fact-problem.js";

/** Each kind of thing has one figure, and one link to a thing of the next kind. */
const KINDS = [
  { kind: "pilot", figure: "licence number", link: "ship" },
  { kind: "ship", figure: "tonnage", link: "owner" },
  { kind: "company", figure: "staff count", link: "home town" },
  { kind: "town", figure: "population", link: "river" },
  { kind: "river", figure: "length", link: "" },
];

const CHAINS = 3;

export const factChain: Family = {
  name: "fact_chain",
  difficulty: "medium",
  task_type: "reasoning",
  description:
    "Follow two or three links between invented things to a figure, past links that are out of date.",
  needs_search: true,
  generate(random) {
    const hops = random.int(2, 3);
    const first = random.int(0, KINDS.length - 1 - hops);
    const kinds = KINDS.slice(first, first + hops + 1);
    const names = inventedNames(random, CHAINS * kinds.length);
    const values = names.map(() => random.int(100, 9999));
    const facts = names.map((title, index): Document => {
      const { figure, link } = kinds[index % kinds.length] as (typeof KINDS)[number];
      const own = `Its ${figure} is ${values[index]}.`;
      if (index % kinds.length === hops) return { title, text: own };
      const former = names[(index + 1 + kinds.length * random.int(1, CHAINS - 1)) % names.length];
      const links = random.shuffle([
        `Its ${link} is ${names[index + 1]}.`,
        `Its former ${link} was ${former}.`,
      ]);
      return { title, text: [own, ...links].join(" ") };
    });

    const path = kinds
      .slice(0, -1)
      .reduce((text, { link }) => `the ${link} of ${text}`, `the ${kinds[0]?.kind} ${names[0]}`);
    const asked = `What is the ${kinds[hops]?.figure} of ${path}`;
    const [own, reached] = [values[0] as number, values[hops] as number];
    const problem = random.chance(0.5)
      ? numberProblem(`${asked}?`, reached, [reached])
      : numberProblem(`${asked}, plus the ${kinds[0]?.figure} of ${names[0]}?`, reached + own, [
          reached,
          own,
        ]);
    return factProblem(random, problem, facts, true);
  },
};
