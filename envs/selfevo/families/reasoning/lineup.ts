import type { Random } from "../../../core/random.js";
import { levelled } from "../levelled.js";
import { keyOf, range } from "../numbers.js";
import { namesIn, people } from "../people.js";
import { counted, listed } from "../wording.js";

/** `a`, `b` and `c` are people, by their places in the order that the clues were drawn from. */
type Clue =
  | { kind: "before"; a: number; b: number }
  | { kind: "apart"; a: number; b: number; gap: number }
  | { kind: "between"; a: number; b: number; c: number };

type Hidden = { names: string[]; clues: Clue[] };

/** Up to this many people, a blind guess is right too often for retries. */
const FEW = 5;

function holds(clue: Clue, order: readonly number[]): boolean {
  const [a, b] = [order.indexOf(clue.a), order.indexOf(clue.b)];
  if (clue.kind === "before") return a < b;
  if (clue.kind === "apart") return Math.abs(a - b) === clue.gap + 1;
  return a < b === b < order.indexOf(clue.c);
}

function sentence(clue: Clue, names: readonly string[]): string {
  const [a, b] = [names[clue.a], names[clue.b]];
  if (clue.kind === "before") return `${a} is somewhere before ${b}.`;
  if (clue.kind === "between") return `${b} is somewhere between ${a} and ${names[clue.c]}.`;
  if (clue.gap === 0) return `${a} and ${b} are next to each other.`;
  return `${a} and ${b} have exactly ${counted(clue.gap, "person", "people")} between them.`;
}

/** A true clue that names `person`. */
function clueAbout(random: Random, person: number, size: number): Clue {
  const [other, third] = random.sample(range(size).toSpliced(person, 1), 2) as [number, number];
  const kind = size === 2 ? "before" : random.pick(["before", "apart", "apart", "between"] as const);
  if (kind === "before") return { kind, a: Math.min(person, other), b: Math.max(person, other) };
  if (kind === "apart") return { kind, a: person, b: other, gap: Math.abs(person - other) - 1 };
  const row = [person, other, third].sort((x, y) => x - y);
  const [a, b, c] = (random.chance(0.5) ? row : row.reverse()) as [number, number, number];
  return { kind, a, b, c };
}

export const lineup = levelled({
  name: "lineup",
  task_type: "reasoning",
  description: "Put people in an order that fits every clue. Any such order is right. Levels add people.",
  max_level: 40,
  shortcuts: { as_listed: "keep the order of the question", only_before: "sort by the clues of one kind" },
  generate(random, level) {
    // Four people have so few orders that a blind one fits one time in fifteen.
    const size = Math.max(2 + Math.ceil(level / 2), level < 3 ? 2 : 5);
    const names = people(random, size);
    const drawn = range(level === 0 ? 1 : 2 * size - 2 - (level % 2)).map((at) =>
      clueAbout(random, at % size, size),
    );
    const clues = random.shuffle(drawn);
    const sentences = [...new Set(clues.map((clue) => sentence(clue, names)))];
    const shown = random.shuffle(range(size));
    const lead = (person: number): number =>
      clues.reduce(
        (total, { kind, a, b }) =>
          total + (kind === "before" ? Number(b === person) - Number(a === person) : 0),
        0,
      );
    const named = (order: readonly number[]): string[] => order.map((person) => names[person] as string);
    const guesses = {
      as_listed: named(shown).join(", "),
      only_before: named(shown.toSorted((a, b) => lead(a) - lead(b))).join(", "),
    };
    return {
      question: `${listed(named(shown))} stand in a line. ${sentences.join(" ")} List the names from first to last, in an order that fits, separated by commas.`,
      expected: names.join(", "),
      hidden: { names, clues } satisfies Hidden,
      // Short lines have too few shapes to split, so there the names count too.
      key: keyOf(size <= 3 ? names : clues.map((clue) => Object.values(clue).join())),
      single_submission: size <= FEW,
      // Among few orders, barring these would point to the answer.
      guesses: size <= 3 ? undefined : guesses,
    };
  },
  check(answer, { hidden }) {
    const { names, clues } = hidden as Hidden;
    const order = namesIn(answer, names, ["order", "line", "lineup", "queue"]);
    if (order?.length !== names.length) {
      return { score: 0, unreadable: true, reason: "List each of the names once, and nothing else." };
    }
    return clues.every((clue) => holds(clue, order));
  },
});
