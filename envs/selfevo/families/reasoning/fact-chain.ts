import { inventedNames } from "../invented-names.js";
import { levelled } from "../levelled.js";
import { withFacts } from "../look-ups.js";
import { numberDraft } from "../number-draft.js";
import { range, sum } from "../numbers.js";

/** From this level each move depends on what the last search found. */
const BRANCH_LEVEL = 2;

type Pilot = {
  readonly badge: number;
  readonly mentor: number;
  readonly rival: number;
  readonly former: number;
};

export const factChain = levelled({
  name: "fact_chain",
  task_type: "reasoning",
  description: "Follow links between invented pilots, where each search settles the next. Levels add moves.",
  needs_search: true,
  max_level: 40,
  shortcuts: {
    former: "follow links that are out of date",
    always_mentor: "ignore the rule for choosing a link",
  },
  generate(random, level) {
    const moves = 1 + level;
    const names = inventedNames(random, 2 * moves + 3);
    const branches = level >= BRANCH_LEVEL;
    const linkOf = (badge: number): "mentor" | "rival" => (branches && badge % 2 === 1 ? "rival" : "mentor");
    // The right link of each pilot leads to the next, so the walk never meets anyone twice.
    const pilots = names.map((_, place): Pilot => {
      const ahead = (steps: number): number => (place + steps) % names.length;
      const [other, former] = random.sample(range(names.length - 2), 2).map((steps) => ahead(steps + 2)) as [
        number,
        number,
      ];
      const badge = random.int(100, 9999);
      return { badge, mentor: other, rival: other, former, [linkOf(badge)]: ahead(1) };
    });
    const facts = pilots.map(({ badge, mentor, rival, former }, place) => ({
      title: names[place] as string,
      text: `Badge number ${badge}. Mentor: ${names[mentor]}. Former mentor: ${names[former]}. Rival: ${names[rival]}.`,
    }));
    const walk = (next: (pilot: Pilot) => number): number => {
      let pilot = pilots[0] as Pilot;
      const badges = range(moves).map(() => {
        pilot = pilots[next(pilot)] as Pilot;
        return pilot.badge;
      });
      return branches ? sum(badges) : pilot.badge;
    };
    const asked = branches
      ? `Start at the pilot ${names[0]}, and make ${moves} moves. From a pilot with an even badge number move to their mentor, and from any other to their rival. What is the sum of the badge numbers of the ${moves} pilots that you move to?`
      : `What is the badge number of ${"the mentor of ".repeat(moves)}the pilot ${names[0]}?`;
    const badges = pilots.slice(1, moves + 1).map(({ badge }) => badge);
    const answer = walk((pilot) => pilot[linkOf(pilot.badge)]);
    const draft = numberDraft(`${asked} Search for each name.`, answer, badges, {
      former: walk((pilot) => (linkOf(pilot.badge) === "mentor" ? pilot.former : pilot.rival)),
      always_mentor: branches ? walk(({ mentor }) => mentor) : undefined,
    });
    return withFacts(random, draft, facts, moves + 1);
  },
});
