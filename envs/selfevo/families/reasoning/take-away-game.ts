import { levelled } from "../levelled.js";
import { COPY, numberDraft } from "../number-draft.js";
import { range, sum } from "../numbers.js";
import { label } from "../wording.js";

/** The Sprague-Grundy value of each size of a pile, up to `largest`. */
function values(takes: readonly number[], largest: number): number[] {
  const found: number[] = [];
  for (let size = 0; size <= largest; size++) {
    let reached = 0;
    for (const take of takes) if (take <= size) reached |= 1 << (found[size - take] as number);
    let value = 0;
    while (reached & (1 << value)) value++;
    found.push(value);
  }
  return found;
}

const either = (takes: readonly number[]): string => `${takes.slice(0, -1).join(", ")} or ${takes.at(-1)}`;

export const takeAwayGame = levelled({
  name: "take_away_game",
  task_type: "reasoning",
  description: "Find the lost positions of a game of taking stones. Levels add piles, moves and stones.",
  max_level: 40,
  retries_from: 6,
  shortcuts: { one_pile: "ignore the other piles", as_nim: "value the other piles by their sizes", ...COPY },
  generate(random, level) {
    if (level === 0) {
      const [left, taken] = [random.int(1, 9), random.int(1, 25)];
      const question = `A pile has ${left + taken} stones. You win by leaving exactly ${left}. How many do you take to win?`;
      return numberDraft(question, taken, [left, taken]);
    }
    const drawTakes = (): number[] =>
      random.sample(range(6 + level).slice(1), 2 + Math.floor(level / 10)).sort((a, b) => a - b);
    const [takes, largest] = [drawTakes(), random.int(8 + 4 * level, 24 + 12 * level)];
    const others = range(Math.floor((level + 2) / 6)).map(() => ({
      takes: drawTakes(),
      size: random.int(5, 10 + 4 * level),
    }));
    const own = values(takes, largest);
    const lostAgainst = (rest: readonly number[]): number => {
      const value = rest.reduce((a, b) => a ^ b, 0);
      return sum(range(largest + 1).filter((size) => own[size] === value));
    };
    const answer = lostAgainst(others.map((pile) => values(pile.takes, pile.size).at(-1) as number));
    if (answer === 0) return undefined;
    const question = [
      "Two players take turns. A move takes stones from one pile, and whoever cannot move loses.",
      `Pile A has n stones, and a move takes ${either(takes)} of them.`,
      ...others.map(
        (pile, at) =>
          `Pile ${label(at + 1)} has ${pile.size} stones, and a move takes ${either(pile.takes)} of them.`,
      ),
      `What is the sum of all n from 1 to ${largest} for which the second player wins with best play?`,
    ].join("\n");
    return numberDraft(question, answer, question.match(/\d+/g) as string[], {
      one_pile: others.length > 0 ? lostAgainst([]) : undefined,
      as_nim: others.length > 0 ? lostAgainst(others.map(({ size }) => size)) : undefined,
    });
  },
});
